apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations:
    driftrules.io/managed: '{"version":1,"entries":["yNL1WFaHMcyk"],"respect":true}'
    note: kept
  name: beside-hand-written
  resourceVersion: "1"
spec:
  ignoreDifferences:
  - jsonPointers:
    - /spec/clusterIP
    kind: Service
  - group: apps
    jsonPointers:
    - /spec/replicas
    kind: Deployment
  project: default
  syncPolicy:
    automated:
      prune: true
    syncOptions:
    - CreateNamespace=true
    - RespectIgnoreDifferences=true
