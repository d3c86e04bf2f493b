version: 1
onSync: keep
rules:
  - target: {kind: Deployment, name: web-*}
    paths: [spec.replicas]
