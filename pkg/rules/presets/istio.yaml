summary: The failurePolicy of Istio's validating webhooks, and the caBundle of those and of its sidecar injector.
why: >-
  istiod writes its CA into them, and turns failurePolicy from Ignore to Fail once it is ready. A validator that is
  stuck at Ignore is hidden too, so prefer the chart value base.validationFailurePolicy: Fail after the first install.
  The injector's failurePolicy, and all other webhooks, stay visible.
sources:
  - https://github.com/istio/istio/issues/52785
  - https://github.com/istio/istio/issues/44285
  - https://github.com/argoproj/argo-cd/issues/1487
controller: pilot-discovery
rules:
  - target: {kind: ValidatingWebhookConfiguration, name: istiod-default-validator}
    paths: &validator ["webhooks[*].failurePolicy", "webhooks[*].clientConfig.caBundle"]
  - target: {kind: ValidatingWebhookConfiguration, name: istio-validator-*}
    paths: *validator
  - target: {kind: MutatingWebhookConfiguration, name: "istio-sidecar-injector(-.+)?"}
    paths: ["webhooks[*].clientConfig.caBundle"]
