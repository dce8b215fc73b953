"""Files to arrays and back. Nothing here knows the data types above it."""
