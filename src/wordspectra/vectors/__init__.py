"""`Embeddings`, and what it is made of."""
