apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd}
data:
  url: https://argocd.example.com
  resource.customizations.ignoreDifferences.apps_Deployment: |
    jsonPointers:
      - /spec/paused
