apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: teams, namespace: argocd}
spec:
  goTemplate: true
  generators:
    - list: {elements: [{name: a}, {name: b}]}
  template:
    metadata: {name: "team-{{ .name }}"}
    spec:
      project: payments
      source: {repoURL: "https://charts.example.com", chart: shop, targetRevision: 1.0.0}
      destination: {server: "https://kubernetes.default.svc", namespace: "{{ .name }}"}
