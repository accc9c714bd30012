"""Settings, overrides, arms, sweeps, and users' own classes."""
