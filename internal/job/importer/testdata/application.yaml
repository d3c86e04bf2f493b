apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  syncPolicy:
    syncOptions: [RespectIgnoreDifferences=true]
  ignoreDifferences:
    - group: apps
      kind: "{Deployment,StatefulSet}"
      name: web
      namespace: shop
      jsonPointers: [/spec/replicas, /spec/template/spec/containers/-1/image]
      managedFieldsManagers: [kube-controller-manager]
    - group: apps
      kind: Deployment
      jqPathExpressions:
        - .spec.template.spec.containers[] | select(.name == "app") | .resources
        - .spec.template.metadata.annotations."checksum/config"
    - kind: Secret
      jsonPointers: [/data/tls.key]
    - kind: "*"
      jsonPointers: [/metadata/labels/example.com~1core]
    - group: "*.example.com"
      kind: Widget
      jqPathExpressions: [".spec.parts[]?.id", '.spec.parts[] | select(.type == "spare")']
---
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm}
data:
  resource.customizations.ignoreDifferences.all: |
    jsonPointers: [/metadata/managedFields]
  resource.customizations: |
    admissionregistration.k8s.io/*:
      ignoreDifferences: |
        jsonPointers: [/webhooks/0/clientConfig/caBundle]
