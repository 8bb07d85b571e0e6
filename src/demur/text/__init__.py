"""Raw text → the text that the encoder and the detectors see."""
