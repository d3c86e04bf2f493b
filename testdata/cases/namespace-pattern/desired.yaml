apiVersion: v1
kind: ConfigMap
metadata:
  name: here
data: {a: "1", b: "1"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: there
  namespace: other
data: {a: "1", b: "1"}
