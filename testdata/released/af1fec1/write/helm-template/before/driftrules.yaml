version: 1
applications:
  - select: {name: team-*, project: payments, labelSelector: env=prod}
    onSync: keep
    rules:
      - target: {kind: Deployment, name: web}
        paths: [spec.replicas]
      - target: {kind: Service}
        managers: [cloud-controller]
defaults:
  - target: {kind: Deployment}
    paths: [spec.replicas]
  - target: {kind: Service}
    paths: [spec.clusterIP]
