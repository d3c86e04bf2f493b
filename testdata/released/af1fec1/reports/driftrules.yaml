version: 1
rules:
  - {name: replicas, target: {kind: Deployment, namespace: demo}, paths: [spec.replicas]}
  - {name: unused, target: {kind: Deployment}, paths: [spec.paused]}
