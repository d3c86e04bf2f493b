apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  url: {{ .Values.url }}
  # driftrules:begin
  # driftrules:end
