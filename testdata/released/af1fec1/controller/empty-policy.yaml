apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations:
    driftrules.io/managed: '{"version":1,"entries":["yNL1WFaHMcyk"],"respect":true,"empty":["ignoreDifferences","syncPolicy"]}'
    note: kept
  name: empty-policy
  resourceVersion: "1"
spec:
  ignoreDifferences:
  - group: apps
    jsonPointers:
    - /spec/replicas
    kind: Deployment
  project: default
  syncPolicy:
    syncOptions:
    - RespectIgnoreDifferences=true
