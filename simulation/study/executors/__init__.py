"""Making runs: in this process, in others, or on a cluster."""
