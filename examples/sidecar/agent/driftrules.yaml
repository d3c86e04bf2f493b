version: 1
rules:
  - reason: An autoscaler outside the chart owns the count, and the timestamp is new on every render.
    target: {kind: Deployment}
    paths: [spec.replicas]
    annotations: [example.com/rendered-at]
    omit: true
