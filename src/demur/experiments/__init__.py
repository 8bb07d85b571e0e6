"""The benchmark protocol."""
