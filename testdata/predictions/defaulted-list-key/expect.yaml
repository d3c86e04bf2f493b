about: A list item leaves out one of its keys, which has a default.
drifted:
  client-side: []
  structured-merge: [Listener/web]
  server-side: []
