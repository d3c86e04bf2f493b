about: Given the manifests, a manager is trusted for the objects that a pattern selects.
driftedWithoutRules:
- ConfigMap/fixed
- ConfigMap/tuned-a
drifted:
- ConfigMap/fixed
