apiVersion: apps/v1
kind: Deployment
metadata: {name: web-shop, namespace: demo}
spec:
  replicas: 2
  template:
    spec:
      containers:
        - {name: app, image: "web:1", env: [{name: A}, {name: B}]}
