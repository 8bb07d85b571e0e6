"""Files → examples and messages."""

from demur.data.examples import Example, Examples
from demur.data.reading import read_examples

__all__ = ["Example", "Examples", "read_examples"]
