version: 1
rules:
  - target: {kind: ConfigMap, namespace: "de*"}
    paths: [data.a]
    omit: true
