summary: The dockercfg pull secret that OpenShift adds to each ServiceAccount.
why: >-
  It drifts where Git lists pull secrets of its own. Any other added secret stays visible. Refused under
  onSync: keep, where a sync would never apply Git's changes to imagePullSecrets; OpenShift adds its own again after a sync.
sources:
  - https://github.com/stackrox/stackrox/issues/12124
  - https://github.com/redhat-cop/rhel-edge-automation-arch/pull/169
rules:
  - target: {kind: ServiceAccount}
    paths: ["imagePullSecrets[name=*-dockercfg-*]"]
