about: argocd-cm has no key for a kind in any group, so the default must guard itself.
driftedWithoutRules:
- Gadget/a
- Widget/a
drifted:
- Gadget/a
