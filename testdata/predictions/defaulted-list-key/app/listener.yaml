apiVersion: example.com/v1
kind: Listener
metadata: {name: web}
spec: {ports: [{port: 80}]}
