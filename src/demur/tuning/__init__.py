"""Losses, the training loop and ONNX export. The only place that imports PyTorch."""
