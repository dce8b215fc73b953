"""From a corpus to each word's vector in each independent sample of its groups."""
