"""Games between engines, and what is built on them."""
