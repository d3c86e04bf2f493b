summary: The conversion webhook's caBundle in MetalLB's bgppeers and addresspools CRDs.
why: >-
  MetalLB's controller replaces the placeholder that its manifests ship. The rest of those two CRDs, and
  every other CRD's bundle, stay visible.
sources:
  - https://github.com/metallb/metallb/issues/1681
  - https://github.com/metallb/metallb/issues/2571
controller: controller
rules:
  - target: {kind: CustomResourceDefinition, name: '(bgppeers|addresspools)\.metallb\.io'}
    paths: [spec.conversion.webhook.clientConfig.caBundle]
