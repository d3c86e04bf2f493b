version: 1
defaults:
  - target: {kind: Widget}
    paths: [spec.size]
