"""From other people's games and books to rows."""
