about: A webhook fills in a default inside a list that is compared whole. Any other value still shows.
driftedWithoutRules: [Pod/changed, Pod/filled-in, Pod/other-value]
drifted: [Pod/changed, Pod/other-value]
