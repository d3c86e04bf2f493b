about: A number in a condition is compared as text.
driftedWithoutRules:
- Service/plain
- Service/tls
drifted:
- Service/plain
