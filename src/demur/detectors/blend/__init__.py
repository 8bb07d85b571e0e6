"""The default method: a calibrated blend of similarities, with no training of the encoder."""
