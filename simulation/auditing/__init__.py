"""Measuring lists that were made anywhere."""
