summary: The rules of Knative Serving's admission webhooks.
why: >-
  Knative's webhook rewrites them to the kinds that it serves. Someone who switches these webhooks off by emptying
  their rules is hidden too. Their failurePolicy and selectors, and all other webhooks, stay visible.
sources:
  - https://github.com/argoflow/argoflow-aws/issues/227
controller: webhook
rules:
  - target: {kind: MutatingWebhookConfiguration, name: 'webhook\.(domainmapping\.)?serving\.knative\.dev'}
    paths: ["webhooks[*].rules"]
  - target: {kind: ValidatingWebhookConfiguration, name: 'validation\.webhook\.(domainmapping\.)?serving\.knative\.dev'}
    paths: ["webhooks[*].rules"]
