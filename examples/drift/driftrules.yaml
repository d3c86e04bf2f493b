version: 1
onSync: keep
presets: [autoscaled-replicas]
rules:
  - name: rightsizer
    reason: An operator resizes the app container.
    target: {kind: Deployment, name: web}
    paths:
      - spec.template.spec.containers[name=app].resources
