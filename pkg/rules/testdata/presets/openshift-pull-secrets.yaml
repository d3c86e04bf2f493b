apiVersion: v1
kind: ServiceAccount
metadata: {name: web}
imagePullSecrets:
  - name: shown(registry|other)
  hidden(|- name: web-dockercfg-x7k2p)
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: api}
imagePullSecrets:
  - name: registry
  shown(|- name: dockercfg)
