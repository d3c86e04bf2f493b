apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  scope: shown(Namespaced|Cluster)
  hidden(preserveUnknownFields: false|)
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  scope: Cluster
  shown(preserveUnknownFields: true|)
