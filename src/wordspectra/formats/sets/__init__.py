"""Evaluation and task sets."""
