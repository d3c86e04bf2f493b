summary: The caBundle of KEDA's external metrics APIService and of its admission webhook.
why: >-
  KEDA's operator writes its own CA into both. insecureSkipTLSVerify stays visible. For the replicas of the
  workloads that KEDA scales, use autoscaled-replicas.
sources:
  - https://github.com/kedacore/keda/issues/4732
  - https://github.com/kedacore/charts/issues/681
controller: keda
rules:
  - target: {kind: APIService, name: v1beta1.external.metrics.k8s.io}
    paths: [spec.caBundle]
  - target: {kind: ValidatingWebhookConfiguration, name: keda-admission}
    paths: ["webhooks[*].clientConfig.caBundle"]
