apiVersion: v1
kind: Secret
metadata: {name: aws-load-balancer-tls}
data: {ca.crt: hidden(Cg==|bGl2ZQ==), tls.crt: hidden(Cg==|bGl2ZQ==), tls.key: hidden(Cg==|bGl2ZQ==)}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: aws-load-balancer-webhook}
webhooks:
  - name: check.example.com
    clientConfig: {caBundle: hidden(Cg==|bGl2ZQ==)}
    failurePolicy: shown(Fail|Ignore)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: aws-load-balancer-webhook}
webhooks:
  - name: check.example.com
    clientConfig: {caBundle: hidden(Cg==|bGl2ZQ==)}
    failurePolicy: Fail
---
apiVersion: v1
kind: Secret
metadata: {name: web-tls}
data: {ca.crt: shown(Cg==|bGl2ZQ==), tls.crt: shown(Cg==|bGl2ZQ==), tls.key: shown(Cg==|bGl2ZQ==)}
