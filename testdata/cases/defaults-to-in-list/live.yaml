apiVersion: v1
kind: Pod
metadata:
  name: filled-in
  namespace: demo
  uid: 00000000-0000-0000-0000-000000000001
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{},"name":"filled-in","namespace":"demo"},"spec":{"containers":[{"image":"app:1","name":"app"}],"tolerations":[{"effect":"NoExecute","key":"spot"}]}}
spec:
  containers:
  - name: app
    image: app:1
  tolerations:
  - key: spot
    effect: NoExecute
    tolerationSeconds: 300
---
apiVersion: v1
kind: Pod
metadata:
  name: other-value
  namespace: demo
  uid: 00000000-0000-0000-0000-000000000002
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{},"name":"other-value","namespace":"demo"},"spec":{"containers":[{"image":"app:1","name":"app"}],"tolerations":[{"effect":"NoExecute","key":"spot"}]}}
spec:
  containers:
  - name: app
    image: app:1
  tolerations:
  - key: spot
    effect: NoExecute
    tolerationSeconds: 5
---
apiVersion: v1
kind: Pod
metadata:
  name: changed
  namespace: demo
  uid: 00000000-0000-0000-0000-000000000003
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{},"name":"changed","namespace":"demo"},"spec":{"containers":[{"image":"app:1","name":"app"}],"tolerations":[{"effect":"NoExecute","key":"spot","tolerationSeconds":300}]}}
spec:
  containers:
  - name: app
    image: app:1
  tolerations:
  - key: spot
    effect: NoExecute
    tolerationSeconds: 5
