apiVersion: v1
kind: ConfigMap
metadata:
  name: in-a
data: {a: "1", b: "1"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: out
data: {a: "1", b: "1"}
