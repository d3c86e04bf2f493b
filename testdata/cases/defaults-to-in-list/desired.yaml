apiVersion: v1
kind: Pod
metadata:
  name: filled-in
spec:
  containers:
  - name: app
    image: app:1
  tolerations:
  - key: spot
    effect: NoExecute
---
apiVersion: v1
kind: Pod
metadata:
  name: other-value
spec:
  containers:
  - name: app
    image: app:1
  tolerations:
  - key: spot
    effect: NoExecute
---
apiVersion: v1
kind: Pod
metadata:
  name: changed
spec:
  containers:
  - name: app
    image: app:1
  tolerations:
  - key: spot
    effect: NoExecute
    tolerationSeconds: 300
