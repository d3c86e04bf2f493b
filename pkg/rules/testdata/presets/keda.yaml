apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.external.metrics.k8s.io}
spec: {caBundle: hidden(Cg==|bGl2ZQ==), insecureSkipTLSVerify: shown(false|true)}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: keda-admission}
webhooks:
  - name: check.example.com
    clientConfig: {caBundle: hidden(Cg==|bGl2ZQ==)}
    failurePolicy: shown(Fail|Ignore)
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.metrics.k8s.io}
spec: {caBundle: shown(Cg==|bGl2ZQ==)}
