apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: hidden(1|7)
  template:
    spec:
      containers:
        - name: app
          image: shown(app|other)
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker}
spec:
  replicas: hidden(1|0)
  template:
    spec:
      containers:
        - name: app
          image: app
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web}
spec:
  replicas: shown(1|7)
  template:
    spec:
      containers:
        - name: app
          image: app
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: worker}
spec:
  scaleTargetRef: {name: worker}
