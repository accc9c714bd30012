"""From a real network's tables to who was linked, and had which features, in each period."""
