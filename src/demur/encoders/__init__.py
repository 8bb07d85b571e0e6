"""Text → vectors, on ONNX Runtime."""

from demur.encoders.onnx import Encoder, EncoderSettings
from demur.encoders.sources import load_encoder

__all__ = ["Encoder", "EncoderSettings", "load_encoder"]
