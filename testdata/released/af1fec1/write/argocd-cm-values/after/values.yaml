argo-cd:
  configs:
    cm: # driftrules:was {}
      # driftrules:begin
      resource.customizations.ignoreDifferences.Service: |
        jsonPointers:
          - /spec/clusterIP
      resource.customizations.ignoreDifferences.apps_Deployment: |
        jsonPointers:
          - /spec/replicas
      # driftrules:end
