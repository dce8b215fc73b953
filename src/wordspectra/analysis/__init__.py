"""Evidence from corpora: why two words are close, and which words changed."""
