about: Without a kind, a path is read as each kind reads it.
driftedWithoutRules:
- ConfigMap/flat
- Widget/dotted
- Widget/nested
drifted:
- Widget/dotted
