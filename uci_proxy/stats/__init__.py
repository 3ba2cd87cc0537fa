"""Elo estimates and sequential tests. No I/O."""
