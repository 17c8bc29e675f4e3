"""Answer kinds: read one reply, combine many, say when that is enough."""
