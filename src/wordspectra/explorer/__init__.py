"""A page in the browser for looking at vectors."""
