"""Questions about a corpus: `concordance`, `why`, `compare` and `axis`."""
