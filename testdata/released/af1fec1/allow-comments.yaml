apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: allowed
  namespace: argocd
  labels: {env: prod}
spec:
  project: payments
  source: {repoURL: "https://charts.example.com", chart: shop, targetRevision: 1.0.0}
  destination: {server: "https://kubernetes.default.svc", namespace: demo}
  ignoreDifferences:
    - kind: ConfigMap
      jsonPointers:
        # driftrules:allow broad-ignore since the operator fills every ConfigMap of this app
        - /data
    - kind: Secret
      jsonPointers:
        - /data # driftrules:allow broad-ignore
