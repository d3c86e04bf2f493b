apiVersion: v1
kind: ConfigMap
metadata:
  name: tuned-a
data: {a: "1", b: "1"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: fixed
data: {a: "1", b: "1"}
