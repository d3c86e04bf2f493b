version: 1
rules:
  - target: {kind: Widget}
    paths: [spec.insecure]
    defaultsTo: false
    allow: [hidden-value]
