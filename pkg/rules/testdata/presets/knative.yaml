apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: webhook.serving.knative.dev}
webhooks:
  - name: check.example.com
    clientConfig: {caBundle: Cg==}
    failurePolicy: shown(Fail|Ignore)
    rules: [{resources: [hidden(services|routes)]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: validation.webhook.domainmapping.serving.knative.dev}
webhooks:
  - name: check.example.com
    clientConfig: {caBundle: Cg==}
    failurePolicy: Fail
    rules: [{resources: [hidden(services|routes)]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: webhook.example.com}
webhooks:
  - name: check.example.com
    clientConfig: {caBundle: Cg==}
    failurePolicy: Fail
    rules: [{resources: [shown(services|routes)]}]
