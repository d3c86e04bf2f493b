apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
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
      name: web-shop
      jsonPointers:
        - /spec/replicas
  # driftrules:end
  syncPolicy: # driftrules
    syncOptions: # driftrules
      - RespectIgnoreDifferences=true # driftrules
