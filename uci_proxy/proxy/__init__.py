"""The proxy as an engine: its options, its session, and the relay that owns the pipes."""
