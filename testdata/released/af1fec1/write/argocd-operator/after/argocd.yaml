apiVersion: argoproj.io/v1beta1
kind: ArgoCD
metadata: {name: argocd}
spec:
  extraConfig:
    url: https://argocd.example.com
    # driftrules:begin
    resource.customizations.ignoreDifferences.Service: |
      jsonPointers:
        - /spec/clusterIP
    resource.customizations.ignoreDifferences.apps_Deployment: |
      jsonPointers:
        - /spec/replicas
    # driftrules:end
