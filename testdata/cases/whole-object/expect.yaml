about: all covers content, labels and annotations alike.
driftedWithoutRules:
- ConfigMap/other
- ConfigMap/seed
drifted:
- ConfigMap/other
