apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  annotations:
    driftrules.io/managed: '{"version":1,"entries":["GGH044PORXRm","xci556Rm_Io4"],"respect":true}'
    note: kept
  name: absent-fields
  resourceVersion: "1"
spec:
  ignoreDifferences:
  - group: apps
    jsonPointers:
    - /spec/replicas
    - /spec/paused
    kind: Deployment
    name: web
    namespace: demo
  - jqPathExpressions:
    - .spec.ports[]? | select(.name == "größe") | .nodePort
    kind: Service
    managedFieldsManagers:
    - cloud-controller
  project: default
  syncPolicy:
    syncOptions:
    - RespectIgnoreDifferences=true
