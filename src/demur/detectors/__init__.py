"""Vectors → intent scores and an unknown score."""
