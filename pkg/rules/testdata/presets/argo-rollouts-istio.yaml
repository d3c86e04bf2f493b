apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web}
spec:
  strategy:
    canary:
      trafficRouting:
        istio: {virtualService: {name: web}}
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: api}
spec:
  strategy:
    canary:
      trafficRouting:
        istio: {virtualServices: [{name: api.edge}]}
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: web}
spec:
  http:
    - route: [{destination: {host: shown(web|other)}, weight: hidden(100|80)}]
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: api, namespace: edge}
spec:
  http:
    - route: [{destination: {host: api}, weight: hidden(100|80)}]
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: shop}
spec:
  http:
    - route: [{destination: {host: shop}, weight: shown(100|80)}]
