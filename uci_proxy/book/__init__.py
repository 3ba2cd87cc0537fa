"""The book: its schema, store, selection and learning. All SQL lives here."""
