version: 1
rules:
  - paths: [data.tls.crt]
