summary: The CA and the Hubble certificates that Cilium's chart makes up.
why: >-
  Each render gives new ones. Under onSync: keep no sync renews them, and they expire: something else must, such
  as the chart's hubble.tls.auto.method: cronJob. Other Secrets stay visible.
sources:
  - https://github.com/cilium/cilium/issues/14550
  - https://github.com/cilium/cilium/pull/43156
rules:
  - target: {kind: Secret, name: cilium-ca}
    paths: [/data/ca.crt, /data/ca.key]
  - target: {kind: Secret, name: hubble-(server|relay-client)-certs}
    paths: [/data/ca.crt, /data/tls.crt, /data/tls.key]
  - target: {kind: ConfigMap, name: hubble-ca-cert}
    paths: [/data/ca.crt]
