apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: team-a
  namespace: argocd
  labels: {env: prod}
spec:
  project: payments
  source: {repoURL: "https://charts.example.com", chart: shop, targetRevision: 1.0.0}
  destination: {server: "https://kubernetes.default.svc", namespace: demo}
  ignoreDifferences:
  # The operator fills these.
  - kind: ConfigMap
    jsonPointers:
    - /data # driftrules:allow broad-ignore
  # driftrules:begin
  - group: apps
    kind: Deployment
    name: web
    jsonPointers:
    - /spec/replicas
  - kind: Service
    managedFieldsManagers:
    - cloud-controller
  # driftrules:end
  syncPolicy:
    automated: {}
    syncOptions:
    - CreateNamespace=true
    - RespectIgnoreDifferences=true # driftrules
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: team-b
  namespace: argocd
  labels: {env: prod}
spec:
  project: payments
  source: {repoURL: "https://charts.example.com", chart: shop, targetRevision: 1.0.0}
  destination: {server: "https://kubernetes.default.svc", namespace: demo}
  syncPolicy:
    syncOptions:
      - RespectIgnoreDifferences=true
  # driftrules:begin
  ignoreDifferences:
  - group: apps
    kind: Deployment
    name: web
    jsonPointers:
    - /spec/replicas
  - kind: Service
    managedFieldsManagers:
    - cloud-controller
  # driftrules:end
