apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: {{ .Release.Name | quote }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name | quote }}}
      annotations:
        example.com/rendered-at: {{ now | quote }}
    spec:
      containers:
        - name: agent
          image: {{ .Values.image | quote }}
