"""Offers to agents, and what comes of their answers."""
