"""A step's machinery: the population, serving a recommender, and feedback."""
