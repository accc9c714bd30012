"""The live view as a page of its own: `solara run notebooks/live.py --no-check-version`."""

from simulation import live_view

page = live_view()
