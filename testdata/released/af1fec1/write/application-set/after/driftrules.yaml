version: 1
applications:
  - select: {name: teams}
    onSync: keep
    rules:
      - target: {kind: Deployment, name: web}
        paths: [spec.replicas]
