"""From a book's rows to a move."""
