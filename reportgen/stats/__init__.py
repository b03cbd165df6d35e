"""Statistics on arrays: metrics, their intervals, and tests. Nothing here writes a sentence."""
