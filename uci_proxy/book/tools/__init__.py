"""Merge, compare, restore, check, prune and forget."""
