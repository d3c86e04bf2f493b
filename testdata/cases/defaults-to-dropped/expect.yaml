about: An absent field counts as false. A true in Git is still compared.
driftedWithoutRules: [Widget/dropped, Widget/removed, Widget/reset]
drifted: [Widget/removed, Widget/reset]
