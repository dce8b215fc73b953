"""Vectors to scores on word similarity and analogies."""
