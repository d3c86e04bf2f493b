apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: team-{{.Values.name}}
  namespace: argocd
  labels: {env: prod}
spec:
  project: payments
  source: {repoURL: "https://charts.example.com", chart: shop, targetRevision: 1.0.0}
  destination: {server: "https://kubernetes.default.svc", namespace: demo}
  ignoreDifferences:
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
    syncOptions:
      # driftrules:begin
      - RespectIgnoreDifferences=true
      # driftrules:end
