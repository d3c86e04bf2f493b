version: 1
defaults:
  - target: {kind: Deployment}
    paths: [spec.replicas]
  - target: {kind: Service}
    paths: [spec.clusterIP]
