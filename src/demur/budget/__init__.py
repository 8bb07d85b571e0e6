"""An error budget and a model's track record → the thresholds of its policy."""
