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
  syncPolicy: # driftrules
    syncOptions: # driftrules
      - RespectIgnoreDifferences=true # driftrules
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: not-selected
  namespace: argocd
  labels: {env: prod}
spec:
  project: payments
  source: {repoURL: "https://charts.example.com", chart: shop, targetRevision: 1.0.0}
  destination: {server: "https://kubernetes.default.svc", namespace: demo}
