"""A study's question, and its answer."""
