summary: The webhook certificate that the AWS Load Balancer Controller's chart makes up, in its Secret and in both caBundles.
why: >-
  Each render gives a new CA. The three must change together or not at all, so use onSync: keep, and mind that
  the certificate is then never renewed. With the chart's enableCertManager, use the preset cert-manager instead.
sources:
  - https://github.com/kubernetes-sigs/aws-load-balancer-controller/issues/1828
  - https://github.com/aws/eks-charts/issues/555
rules:
  - target: {kind: Secret, name: aws-load-balancer-tls}
    paths: [/data/ca.crt, /data/tls.crt, /data/tls.key]
  - target: {kind: (Mutating|Validating)WebhookConfiguration, name: aws-load-balancer-webhook}
    paths: ["webhooks[*].clientConfig.caBundle"]
