"""Finding, starting, talking to and ending an engine."""
