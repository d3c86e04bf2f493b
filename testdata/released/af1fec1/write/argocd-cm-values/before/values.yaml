argo-cd:
  configs:
    cm: {}
