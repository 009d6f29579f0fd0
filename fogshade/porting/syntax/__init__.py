"""Reads files in five languages into one small syntax, and says what each name refers to."""
