version: 1
applications:
  - select: {name: team-*, project: payments, labelSelector: env=prod}
    onSync: keep
    rules:
      - target: {kind: Deployment, name: web}
        paths: [spec.replicas]
      - target: {kind: Service}
        managers: [cloud-controller]
