apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {configmap.reloader.stakater.com/reload: web}}
spec:
  template:
    metadata:
      annotations: {reloader.stakater.com/last-reloaded-from: hidden(a|b)}
    spec:
      containers:
        - name: app
          env:
            - {name: STAKATER_WEB_CONFIGMAP, value: hidden(a|b)}
            - {name: STAKATER_WEB_SECRET, value: hidden(a|b)}
            - {name: STAKATER_MODE, value: shown(a|b)}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  template:
    metadata:
      annotations: {reloader.stakater.com/auto: "true"}
    spec:
      containers:
        - name: app
          env:
            - {name: STAKATER_WEB_CONFIGMAP, value: hidden(a|b)}
            - {name: STAKATER_WEB_SECRET, value: hidden(a|b)}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: other}
spec:
  template:
    metadata:
      annotations: {reloader.stakater.com/last-reloaded-from: shown(a|b)}
    spec:
      containers:
        - name: app
          env:
            - {name: STAKATER_WEB_CONFIGMAP, value: shown(a|b)}
            - {name: STAKATER_WEB_SECRET, value: shown(a|b)}
