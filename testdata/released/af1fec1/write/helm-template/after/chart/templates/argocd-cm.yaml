apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  url: {{ .Values.url }}
  # driftrules:begin
  resource.customizations.ignoreDifferences.Service: |
    jsonPointers:
      - /spec/clusterIP
  resource.customizations.ignoreDifferences.apps_Deployment: |
    jsonPointers:
      - /spec/replicas
  # driftrules:end
