version: 1

applications:
  - select: {labelSelector: autoscaled=true}
    onSync: keep
    rules:
      - name: replicas
        reason: An autoscaler sets the number of replicas.
        target: {kind: Deployment}
        paths: [spec.replicas]

  - select: {project: payments}
    onSync: keep
    rules:
      - name: rotated-token
        reason: A job rotates the token every night.
        target: {kind: Secret, name: gateway}
        paths: [data.token]
