"""One offline page about a results folder."""
