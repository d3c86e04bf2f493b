apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: search
  namespace: search
spec:
  interval: 10m
  chartRef: {kind: OCIRepository, name: search}
  driftDetection:
    mode: enabled
    ignore:
      - target: {group: apps, kind: StatefulSet, name: "index-.*"}
        paths: [/spec/replicas]
