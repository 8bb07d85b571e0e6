"""The benchmark protocol and the studies."""
