---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    argocd.argoproj.io/ignore-differences: |
      jsonPointers:
        - /spec/replicas
        - /spec/template/metadata/annotations/kubectl.kubernetes.io~1restartedAt
        - /metadata/annotations/example.com~1owner
    autoscaled: "true"
    checksum/config: abc
    driftrules.io/ignore: |
      - name: autoscaled-replicas
        paths:
          - spec.replicas
        allow: [unknown-kind]
      - name: restarted-at
        paths:
          - spec.template.metadata.annotations["kubectl.kubernetes.io/restartedAt"]
        allow: [unknown-kind]
      - name: vpa
        reason: The VPA resizes the app container.
        paths:
          - spec.template.spec.containers[name=app].resources
          - /metadata/annotations/example.com/owner
        allow: [unknown-kind]
      - annotations:
          - checksum/*
        labels:
          - {regex: ^bui}
        managers: [rightsizer]
        allow: [unknown-kind]
    example.com/owner: shop
    note: kept
  labels:
    build: "17"
    team: shop
    tier: web
  name: web-shop
spec:
  paused: false
  progressDeadlineSeconds: 60
  replicas: 2
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      annotations:
        checksum/config: abc
        kubectl.kubernetes.io/restartedAt: "2026-01-01T00:00:00Z"
        note: kept
      labels:
        app: web
        build: "17"
    spec:
      containers:
      - env:
        - name: A
          value: a
        - name: B
          value: b
        image: shop/web:1
        name: app
        resources:
          requests:
            cpu: 100m
      - image: shop/proxy:1
        name: proxy
        ports:
        - containerPort: 443
          name: https
        - containerPort: 80
          name: http
        resources:
          requests:
            cpu: 10m
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    argocd.argoproj.io/ignore-differences: |
      jsonPointers:
        - /spec/template/metadata/annotations/kubectl.kubernetes.io~1restartedAt
    autoscaled: "true"
    driftrules.io/ignore: |
      - name: restarted-at
        paths:
          - spec.template.metadata.annotations["kubectl.kubernetes.io/restartedAt"]
        allow: [unknown-kind]
      - annotations:
          - checksum/*
        labels:
          - {regex: ^bui}
        managers: [rightsizer]
        allow: [unknown-kind]
  labels:
    tier: web
  name: web-canary
spec:
  minReadySeconds: 5
  replicas: 1
  selector:
    matchLabels:
      app: canary
  template:
    metadata:
      labels:
        app: canary
    spec:
      containers:
      - image: shop/web:2
        name: app
        resources:
          requests:
            cpu: 100m
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: web-shop
spec:
  maxReplicas: 9
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: web-shop
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    cloud.google.com/neg: '{}'
    note: kept
  name: web
spec:
  externalTrafficPolicy: Local
  ports:
  - name: https
    nodePort: 30443
    port: 443
  - name: http
    nodePort: 30080
    port: 80
---
apiVersion: v1
data:
  first: one
  second: two
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/ignore-differences: |
      jsonPointers:
        - /metadata/finalizers
        - /metadata/ownerReferences
    driftrules.io/ignore: |
      - all: true
        allow: [unknown-kind]
  name: seed
---
apiVersion: v1
data:
  cache-a: a
  colour: blue
  token: abc
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/ignore-differences: |
      jsonPointers:
        - /data/token
        - /metadata/labels/rotated
    driftrules.io/ignore: |
      - name: tokens
        reason: The app rotates them.
        paths:
          - data.token
          - data.cache-*
        allow: [unknown-kind]
      - labels:
          - rotated
        allow: [unknown-kind]
      - managers: [rotator]
        allow: [unknown-kind]
  labels:
    rotated: "yes"
    team: shop
  name: marked
---
apiVersion: v1
data:
  colour: blue
  token: abc
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/ignore-differences: |
      jsonPointers:
        - /data/token
    driftrules.io/ignore: |
      - paths:
          - /data/token
        allow: [unknown-kind]
  name: marked-for-argocd
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  annotations:
    driftrules.io/ignore: |
      - paths:
          - spec.http[*].route[*].weight
        allow: [frozen-list, unknown-kind]
  name: web
spec:
  gateways:
  - one
  - two
  - three
  hosts:
  - web
  http:
  - route:
    - destination:
        host: web
      weight: 90
    - destination:
        host: canary
      weight: 10
