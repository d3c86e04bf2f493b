about: Every part of a target must match.
driftedWithoutRules:
- ConfigMap/both
- ConfigMap/no-key
- ConfigMap/other-owner
drifted:
- ConfigMap/no-key
- ConfigMap/other-owner
