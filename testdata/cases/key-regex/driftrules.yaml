version: 1
rules:
  - annotations: [{regex: "sum/(a|b)$"}]
