apiVersion: example.com/v1
kind: Widget
metadata:
  name: dropped
spec:
  insecure: false
  size: 1
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: removed
spec:
  insecure: true
  size: 1
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: reset
spec:
  insecure: true
  size: 1
