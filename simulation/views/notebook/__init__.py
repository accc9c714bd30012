"""A simulation, step by step."""
