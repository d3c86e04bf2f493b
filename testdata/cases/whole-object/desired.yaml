apiVersion: v1
kind: ConfigMap
metadata:
  name: seed
  labels: {a: b}
  annotations: {a: b}
data: {a: "1", b: "1"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: other
data: {a: "1", b: "1"}
