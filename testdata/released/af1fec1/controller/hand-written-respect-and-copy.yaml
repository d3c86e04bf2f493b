apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations:
    driftrules.io/managed: '{"version":1,"entries":["yNL1WFaHMcyk"]}'
    note: kept
  name: hand-written-respect-and-copy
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
