about: A key regex is unanchored.
driftedWithoutRules:
- ConfigMap/inside
- ConfigMap/outside
drifted:
- ConfigMap/outside
