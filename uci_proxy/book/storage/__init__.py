"""The book's file: its schema, its queries and its journals."""
