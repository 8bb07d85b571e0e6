"""Predict on streams and files of any length, on this machine or on Ray."""
