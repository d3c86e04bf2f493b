summary: The caBundle of a webhook configuration, CRD or APIService that asks cert-manager to inject one.
why: >-
  The CA injector replaces the empty or placeholder bundle that Git holds. The bundle of an object without an
  inject-ca-from, inject-ca-from-secret or inject-apiserver-ca annotation stays visible.
sources:
  - https://github.com/kubernetes-sigs/aws-load-balancer-controller/issues/2312
  - https://github.com/SparebankenVest/public-helm-charts/pull/132
controller: cert-manager-cainjector
rules:
  - when: ca-injected
    target: {kind: (Mutating|Validating)WebhookConfiguration}
    paths: ["webhooks[*].clientConfig.caBundle"]
  - when: ca-injected
    target: {kind: CustomResourceDefinition}
    paths: [spec.conversion.webhook.clientConfig.caBundle]
  - when: ca-injected
    target: {kind: APIService}
    paths: [spec.caBundle]
