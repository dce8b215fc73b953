"""Files of vectors, ours and other programs'."""
