"""Many runs: executors, the results folder, resuming, and audits."""
