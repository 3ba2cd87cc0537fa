"""Positions, games and their outcomes. No I/O."""
