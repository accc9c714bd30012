"""A log of offers, and of which were accepted."""
