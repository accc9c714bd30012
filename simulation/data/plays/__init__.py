"""From a table of users, items and play counts to a matrix of ratings."""
