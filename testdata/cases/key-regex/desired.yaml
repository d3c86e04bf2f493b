apiVersion: v1
kind: ConfigMap
metadata:
  name: inside
  annotations: {checksum/a: "1"}
data: {a: "1", b: "1"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: outside
  annotations: {checksum/ab: "1"}
data: {a: "1", b: "1"}
