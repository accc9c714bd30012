"""What differs between a social network and ratings, within one run."""
