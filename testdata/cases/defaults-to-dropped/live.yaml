apiVersion: example.com/v1
kind: Widget
metadata:
  name: dropped
  namespace: demo
  uid: 00000000-0000-0000-0000-000000000001
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"example.com/v1","kind":"Widget","metadata":{"annotations":{},"name":"dropped","namespace":"demo"},"spec":{"insecure":false,"size":1}}
spec:
  size: 1
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: removed
  namespace: demo
  uid: 00000000-0000-0000-0000-000000000002
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"example.com/v1","kind":"Widget","metadata":{"annotations":{},"name":"removed","namespace":"demo"},"spec":{"insecure":true,"size":1}}
spec:
  size: 1
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: reset
  namespace: demo
  uid: 00000000-0000-0000-0000-000000000003
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"example.com/v1","kind":"Widget","metadata":{"annotations":{},"name":"reset","namespace":"demo"},"spec":{"insecure":true,"size":1}}
spec:
  insecure: false
  size: 1
