apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: bgppeers.metallb.io}
spec:
  conversion:
    webhook:
      clientConfig: {caBundle: hidden(Cg==|bGl2ZQ==), url: "shown(https://a|https://b)"}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: addresspools.metallb.io}
spec:
  conversion:
    webhook:
      clientConfig: {caBundle: hidden(Cg==|bGl2ZQ==), url: "https://a"}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: bgppeers.projectcalico.org}
spec:
  conversion:
    webhook:
      clientConfig: {caBundle: shown(Cg==|bGl2ZQ==), url: "https://a"}
