apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: demo
  managedFields:
    - {manager: autoscaler, operation: Update, apiVersion: apps/v1, fieldsType: FieldsV1, fieldsV1: {"f:spec": {"f:replicas": {}}}}
spec:
  replicas: 7
  template:
    spec:
      containers:
        - {name: app, image: "web:1", env: [{name: B}, {name: A}]}
