"""Lists that were made anywhere, and the people and links that they were made for."""
