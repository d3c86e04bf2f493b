about: Raw jq is confined to its target.
driftedWithoutRules:
- ConfigMap/in-a
- ConfigMap/out
drifted:
- ConfigMap/out
