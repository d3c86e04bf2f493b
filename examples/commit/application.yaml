# Keep this in step with shop/driftrules.yaml by running: driftrules compile --write examples/commit
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://github.com/driftrules/driftrules
    path: examples/commit/shop
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  # driftrules:begin
  ignoreDifferences:
    - group: apps
      kind: Deployment
      name: web
      jsonPointers:
        - /spec/replicas
    - kind: Service
      jsonPointers:
        - /metadata/annotations/cloud.google.com~1neg
    - group: apps
      kind: Deployment
      name: worker
      jqPathExpressions:
        - (.spec.template.spec.containers)? | arrays[] | select(.name? == "app") | .resources?
  # driftrules:end
  syncPolicy: # driftrules
    syncOptions: # driftrules
      - RespectIgnoreDifferences=true # driftrules
