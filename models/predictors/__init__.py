"""Recommenders that predict ratings. Each computes what its namesake in Surprise does."""
