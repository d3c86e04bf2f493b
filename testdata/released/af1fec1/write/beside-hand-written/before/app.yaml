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
  syncPolicy:
    automated: {}
    syncOptions:
    - CreateNamespace=true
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
