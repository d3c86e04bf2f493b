apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: istiod-default-validator}
webhooks:
  - name: check.example.com
    clientConfig: {caBundle: hidden(Cg==|bGl2ZQ==)}
    failurePolicy: hidden(Ignore|Fail)
    timeoutSeconds: shown(10|1)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: istio-validator-istio-system}
webhooks:
  - name: check.example.com
    clientConfig: {caBundle: hidden(Cg==|bGl2ZQ==)}
    failurePolicy: hidden(Ignore|Fail)
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: istio-sidecar-injector-canary}
webhooks:
  - name: check.example.com
    clientConfig: {caBundle: hidden(Cg==|bGl2ZQ==)}
    failurePolicy: shown(Fail|Ignore)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: gatekeeper-validator}
webhooks:
  - name: check.example.com
    clientConfig: {caBundle: shown(Cg==|bGl2ZQ==)}
    failurePolicy: shown(Fail|Ignore)
