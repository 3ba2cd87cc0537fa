"""Engine analysis, and growing a book by it."""
