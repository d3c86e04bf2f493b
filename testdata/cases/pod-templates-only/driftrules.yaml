version: 1
rules:
  - annotations: [run]
