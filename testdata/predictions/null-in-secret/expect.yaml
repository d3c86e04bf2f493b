about: A key of a Secret without a value. Client-side apply drops it, and the diff takes it for an empty text.
drifted:
  client-side: [Secret/login]
  structured-merge: []
  server-side: []
