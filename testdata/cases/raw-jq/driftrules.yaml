version: 1
rules:
  - target: {kind: ConfigMap, name: "in-*"}
    jq: [".data.a, .data.b"]
