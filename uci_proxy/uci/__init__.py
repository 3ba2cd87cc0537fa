"""The lines of the UCI protocol. No I/O."""
