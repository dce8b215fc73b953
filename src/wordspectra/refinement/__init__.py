"""Vectors to better vectors, by re-embedding."""
