version: 1
rules:
  - target: {kind: ConfigMap, name: seed}
    all: true
