"""Failures that the user can cure."""


class UserError(Exception):
    """Its message is one line that names the cause and the cure."""
