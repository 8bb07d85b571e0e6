"""Measure a model on labelled messages."""
