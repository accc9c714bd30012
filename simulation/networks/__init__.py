"""What gives a step its network: generators, replays, and transforms of either."""
