apiVersion: v1
kind: ConfigMap
metadata:
  name: both
  annotations: {owner: x}
data: {a: "1", tls.crt: "1"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: no-key
  annotations: {owner: x}
data: {a: "1", b: "1"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: other-owner
  annotations: {owner: z}
data: {a: "1", tls.crt: "1"}
