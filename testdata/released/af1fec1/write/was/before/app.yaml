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
  ignoreDifferences: []
  syncPolicy: {}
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
  ignoreDifferences: null
  syncPolicy:
    syncOptions: [] # none yet
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: team-c
  namespace: argocd
  labels: {env: prod}
spec:
  project: payments
  source: {repoURL: "https://charts.example.com", chart: shop, targetRevision: 1.0.0}
  destination: {server: "https://kubernetes.default.svc", namespace: demo}
  ignoreDifferences: [{kind: Job, group: batch, jsonPointers: [/spec/suspend]}]
  syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: team-d
  namespace: argocd
  labels: {env: prod}
spec:
  project: payments
  source: {repoURL: "https://charts.example.com", chart: shop, targetRevision: 1.0.0}
  destination: {server: "https://kubernetes.default.svc", namespace: demo}
  ignoreDifferences:
  syncPolicy:
