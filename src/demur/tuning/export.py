"""PyTorch encoders → ONNX."""

import io
import warnings
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from demur.arrays import unit_rows
from demur.encoders import Encoder, EncoderSettings
from demur.errors import EncoderError
from demur.tuning.pretrained import Pretrained

_OPSET = 17
_LEAST_COSINE = 0.9999


class _TokenStates(nn.Module):
    """Batches are never padded, so the graph needs no mask."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor) -> Tensor:
        states: Tensor = self.model(input_ids=input_ids)[0]
        return states


def export_graph(source: Pretrained) -> bytes:
    """Export a model's present weights, and check the graph on a shape that tracing did not see."""
    device, graph = source.model.device, io.BytesIO()
    module = _TokenStates(source.model.cpu()).eval()
    axes = {0: "messages", 1: "tokens"}
    try:
        with warnings.catch_warnings(), torch.no_grad():
            # Tracing warns of every branch that it fixes. The check below finds any that matter.
            warnings.simplefilter("ignore")
            torch.onnx.export(
                module,
                (torch.full((3, 5), 7),),
                graph,  # type: ignore[arg-type]
                input_names=["input_ids"],
                output_names=["last_hidden_state"],
                dynamic_axes={"input_ids": axes, "last_hidden_state": axes},
                opset_version=_OPSET,
                dynamo=False,
            )
            settings = EncoderSettings(source.name, max_tokens=source.max_tokens)
            exported = Encoder(graph.getvalue(), source.tokenizer_json, settings)
            text = "a message of another length than the one that was traced"
            expected = module(torch.tensor([exported.tokens.ids(text)])).mean(dim=1).numpy()
        if not np.sum(exported.encode([text]) * unit_rows(expected)) > _LEAST_COSINE:
            raise ValueError("the exported graph gives other vectors")
    except Exception as error:  # Exporters and runtimes raise many kinds.
        cause = str(error).strip().partition("\n")[0]
        raise EncoderError(
            f"The encoder {source.name} cannot be exported to ONNX ({cause}). Choose a BERT-like "
            "encoder under 2 GB."
        ) from error
    finally:
        source.model.to(device)
    return exported.graph
