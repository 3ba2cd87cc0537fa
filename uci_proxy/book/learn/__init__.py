"""From a game or an analysis to a book's rows."""
