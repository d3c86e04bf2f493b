applications:
  team-a:
    project: payments
    labels: {env: prod}
  other:
    project: default
