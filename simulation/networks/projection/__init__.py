"""Continuing a real network beyond its data, by re-enacting its latest periods."""
