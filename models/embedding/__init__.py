"""Recommenders that learn a vector per person on the CPU, without torch."""
