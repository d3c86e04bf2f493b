version: 1
rules:
  - target: {kind: Pod}
    paths: ["spec.tolerations[*].tolerationSeconds"]
    defaultsTo: 300
