"""Other libraries, used as their own documentation shows. Each is imported only by its case."""
