applications:
  team-a:
    project: payments
    labels: {env: prod}
    # driftrules:begin
    ignoreDifferences:
      - group: apps
        kind: Deployment
        name: web
        jsonPointers:
          - /spec/replicas
      - kind: Service
        managedFieldsManagers:
          - cloud-controller
    # driftrules:end
    syncPolicy: # driftrules
      syncOptions: # driftrules
        - RespectIgnoreDifferences=true # driftrules
  other:
    project: default
