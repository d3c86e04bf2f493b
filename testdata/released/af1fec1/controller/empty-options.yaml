apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations:
    driftrules.io/managed: '{"version":1,"respect":true,"empty":["syncOptions"]}'
    note: kept
  name: empty-options
  resourceVersion: "1"
spec:
  project: default
  syncPolicy:
    syncOptions:
    - RespectIgnoreDifferences=true
