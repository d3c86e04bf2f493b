apiVersion: v1
kind: ConfigMap
metadata:
  name: flat
data: {tls.crt: "1"}
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: nested
data: {tls: {crt: "1"}}
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: dotted
data: {tls.crt: "1"}
