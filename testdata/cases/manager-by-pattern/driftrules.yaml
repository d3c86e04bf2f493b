version: 1
rules:
  - target: {kind: ConfigMap, name: "tuned-*"}
    managers: [tuner]
