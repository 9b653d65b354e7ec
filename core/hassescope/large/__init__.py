"""Tables too large to load: search a sample, and let the engine count the rules on all rows."""
