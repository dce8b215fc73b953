"""Co-occurrence counts to vectors."""
