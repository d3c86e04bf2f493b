apiVersion: v1
kind: Secret
metadata: {name: monitoring-grafana}
data: {admin-password: hidden(Cg==|bGl2ZQ==), admin-user: shown(Cg==|bGl2ZQ==)}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: grafana}
spec:
  template:
    metadata:
      annotations: {checksum/secret: hidden(a|b), checksum/config: shown(a|b)}
    spec:
      containers:
        - name: app
          image: app
---
apiVersion: v1
kind: Secret
metadata: {name: keycloak}
data: {admin-password: shown(Cg==|bGl2ZQ==)}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: grafana-agent}
spec:
  template:
    metadata:
      annotations: {checksum/secret: shown(a|b)}
    spec:
      containers:
        - name: app
          image: app
