"""Measurements of speed and memory. Run each as a module: `python -m benchmarks.NAME`."""
