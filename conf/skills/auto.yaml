# planned, or routes where an abstraction or chance makes the counts of an environment rough.
name: null
