"""The stages chained: train, infer and phrases."""
