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
  ignoreDifferences: # driftrules:was []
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
  syncPolicy: # driftrules:was {}
    syncOptions: # driftrules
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
  ignoreDifferences: # driftrules:was null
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
    syncOptions: # driftrules:was [] # none yet
      - RespectIgnoreDifferences=true # driftrules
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
  ignoreDifferences: # driftrules:was [{kind: Job, group: batch, jsonPointers: [/spec/suspend]}]
    - {kind: Job, group: batch, jsonPointers: [/spec/suspend]}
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
  syncPolicy: # driftrules:was {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
    automated: {prune: true}
    syncOptions: # driftrules:was [CreateNamespace=true]
      - CreateNamespace=true
      - RespectIgnoreDifferences=true # driftrules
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
    syncOptions: # driftrules
      - RespectIgnoreDifferences=true # driftrules
