apiVersion: v1
kind: ConfigMap
metadata: {name: settings, labels: {team: null}}
data: {colour: blue, size: null}
