"""From those vectors to changes and scores, with their intervals and tests."""
