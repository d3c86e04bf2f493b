apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: validatingpolicies.policies.kyverno.io, hidden(labels: {}|)}
spec:
  scope: shown(Cluster|Namespaced)
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: mutatingpolicies.policies.kyverno.io, labels: {team: shown(a|b)}}
spec:
  scope: Cluster
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: policies.example.com, shown(labels: {}|)}
spec:
  scope: Cluster
