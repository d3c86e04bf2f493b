version: 1
onSync: keep
presets: [autoscaled-replicas]
rules:
  - target: {kind: Service}
    annotations: [cloud.google.com/neg]
  - name: vpa
    target: {kind: Deployment, name: worker}
    paths: ["spec.template.spec.containers[name=app].resources"]
