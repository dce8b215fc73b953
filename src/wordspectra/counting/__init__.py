"""Token ids to co-occurrence counts."""
