apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: mistaken
  namespace: argocd
  labels: {env: prod}
spec:
  project: payments
  source: {repoURL: "https://charts.example.com", chart: shop, targetRevision: 1.0.0}
  destination: {server: "https://kubernetes.default.svc", namespace: demo}
  ignoreDifferences:
    - group: apps/v1
      kind: Deployment
      jsonPointers: [/spec/replicas]
