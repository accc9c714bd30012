"""The results folder: its files, their checksums, and whose it is."""
