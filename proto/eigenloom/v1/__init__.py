"""Version 1 of the protocol: `faces.proto`, and the stubs that `scripts/stubs` makes from it."""
