apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    metadata:
      annotations: {kubectl.kubernetes.io/restartedAt: hidden(monday|friday), team: shown(a|b)}
    spec:
      containers:
        - name: app
          image: app
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  template:
    metadata:
      annotations: {kubectl.kubernetes.io/restartedAt: hidden(monday|friday)}
    spec:
      containers:
        - name: app
          image: app
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web}
spec:
  template:
    metadata:
      annotations: {kubectl.kubernetes.io/restartedAt: shown(monday|friday)}
    spec:
      containers:
        - name: app
          image: app
