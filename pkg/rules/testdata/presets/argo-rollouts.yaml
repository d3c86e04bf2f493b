apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web}
spec:
  strategy:
    blueGreen: {activeService: web}
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: api}
spec:
  strategy:
    canary: {canaryService: api-canary}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: shown(web|other), rollouts-pod-template-hash: hidden(a|b)}
---
apiVersion: v1
kind: Service
metadata: {name: api-canary}
spec:
  selector: {rollouts-pod-template-hash: hidden(a|b)}
---
apiVersion: v1
kind: Service
metadata: {name: api}
spec:
  selector: {rollouts-pod-template-hash: shown(a|b)}
