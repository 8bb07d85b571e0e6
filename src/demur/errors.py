"""The errors and the warning that demur gives for a user's mistake."""


class DemurError(ValueError):
    """Bad usage or bad input. The message names the cause and the remedy."""


class DataError(DemurError):
    """Examples or messages that cannot be used."""


class EncoderError(DemurError):
    """An encoder that cannot be found, downloaded or run."""


class ModelError(DemurError):
    """A model folder that cannot be read or written."""


class DemurWarning(UserWarning):
    """Something in the data that weakens the model but does not stop training."""
