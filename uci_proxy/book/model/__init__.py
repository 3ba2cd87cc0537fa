"""The arithmetic from evidence to choice. No SQL and no I/O; docs/model.md explains it."""
