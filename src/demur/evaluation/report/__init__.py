"""Self-contained HTML pages: the report on one classifier, and the comparison of several."""
