# The objects in Git. Each field that a rule names has a neighbour that no rule names.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web-shop
  labels: {tier: web, build: "17", team: shop}
  annotations: {autoscaled: "true", example.com/owner: shop, checksum/config: abc, note: kept}
spec:
  replicas: 2
  revisionHistoryLimit: 3
  minReadySeconds: 0
  progressDeadlineSeconds: 60
  paused: false
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web, build: "17"}
      annotations: {checksum/config: abc, kubectl.kubernetes.io/restartedAt: "2026-01-01T00:00:00Z", note: kept}
    spec:
      containers:
        - name: app
          image: shop/web:1
          resources: {requests: {cpu: 100m}}
          env: [{name: A, value: a}, {name: B, value: b}]
        - name: proxy
          image: shop/proxy:1
          resources: {requests: {cpu: 10m}}
          ports: [{containerPort: 443, name: https}, {containerPort: 80, name: http}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web-canary
  labels: {tier: web}
  annotations: {autoscaled: "true"}
spec:
  replicas: 1
  minReadySeconds: 5
  selector: {matchLabels: {app: canary}}
  template:
    metadata: {labels: {app: canary}}
    spec:
      containers: [{name: app, image: "shop/web:2", resources: {requests: {cpu: 100m}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web-shop}
spec:
  maxReplicas: 9
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web-shop}
---
apiVersion: v1
kind: Service
metadata:
  name: web
  annotations: {cloud.google.com/neg: "{}", note: kept}
spec:
  externalTrafficPolicy: Local
  ports: [{name: https, port: 443, nodePort: 30443}, {name: http, port: 80, nodePort: 30080}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: seed}
data: {first: one, second: two}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: marked
  annotations:
    driftrules.io/ignore: |
      - name: tokens
        reason: The app rotates them.
        paths: [data.token, "data.cache-*"]
      - labels: [rotated]
      - managers: [rotator]
  labels: {rotated: "yes", team: shop}
data: {token: abc, cache-a: a, colour: blue}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: marked-for-argocd
  annotations:
    argocd.argoproj.io/ignore-differences: |
      jsonPointers: [/data/token]
data: {token: abc, colour: blue}
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: web}
spec:
  hosts: [web]
  gateways: [one, two, three]
  http:
    - route: [{weight: 90, destination: {host: web}}, {weight: 10, destination: {host: canary}}]
