apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: injected, annotations: {cert-manager.io/inject-ca-from: demo/serving}}
webhooks:
  - name: check.example.com
    clientConfig: {caBundle: hidden(Cg==|bGl2ZQ==)}
    failurePolicy: shown(Fail|Ignore)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: injected, annotations: {cert-manager.io/inject-ca-from-secret: demo/ca}}
webhooks:
  - name: check.example.com
    clientConfig: {caBundle: hidden(Cg==|bGl2ZQ==)}
    failurePolicy: Fail
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com, annotations: {cert-manager.io/inject-ca-from: demo/serving}}
spec:
  conversion:
    webhook:
      clientConfig: {caBundle: hidden(Cg==|bGl2ZQ==), url: "shown(https://a|https://b)"}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.example.com, annotations: {cert-manager.io/inject-apiserver-ca: "true"}}
spec: {caBundle: hidden(Cg==|bGl2ZQ==)}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: plain, annotations: {cert-manager.io/issuer: ca}}
webhooks:
  - name: check.example.com
    clientConfig: {caBundle: shown(Cg==|bGl2ZQ==)}
    failurePolicy: Fail
