"""A tokenizer and an ONNX graph that together turn messages into vectors."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from demur.arrays import Floats, unit_rows
from demur.encoders.pooling import POOLINGS
from demur.encoders.tokens import Tokens
from demur.errors import EncoderError
from demur.progress import Progress, silent

# Larger batches fall out of the processor's cache and are no faster.
_TOKENS_PER_BATCH = 512
_MESSAGES_PER_ROUND = 4096


@dataclass(frozen=True)
class EncoderSettings:
    """What an encoder needs beside its graph and its tokenizer."""

    name: str
    pooling: tuple[str, ...] = ("mean",)
    max_tokens: int = 256
    unit_length: bool = True


class Encoder:
    """Embed messages. A message's vector does not depend on the others in its batch.

    The files are held as bytes, so that a model can be pickled or saved again whatever has
    become of the folder that it came from.
    """

    def __init__(self, graph: bytes, tokenizer_json: str, settings: EncoderSettings) -> None:
        import onnxruntime

        self.graph, self.tokenizer_json, self.settings = graph, tokenizer_json, settings
        if unsupported := set(settings.pooling) - set(POOLINGS):
            raise EncoderError(
                f"The encoder {settings.name} pools by {', '.join(sorted(unsupported))}. "
                f"Choose an encoder that uses one of: {', '.join(POOLINGS)}."
            )
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # Idle threads that spin would take the cores from NumPy, which runs next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            self._session = onnxruntime.InferenceSession(
                graph, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # The library raises bare Exception subclasses.
            raise EncoderError(
                f"The encoder {settings.name} does not load: {error}. It needs "
                "one whole ONNX file, with no external data."
            ) from error
        self.tokens = Tokens(tokenizer_json, settings.max_tokens, settings.name)
        self._inputs = {
            tensor.name: np.int32 if "int32" in tensor.type else np.int64
            for tensor in self._session.get_inputs()
        }
        outputs = [tensor.name for tensor in self._session.get_outputs()]
        # A graph with this output has the model's own pooling and dense layers built in.
        self.pools_itself = "sentence_embedding" in outputs
        self._output = "sentence_embedding" if self.pools_itself else outputs[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoder, (self.graph, self.tokenizer_json, self.settings)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of everything that decides the vectors."""
        digest = hashlib.sha256(self.graph)
        digest.update(self.tokenizer_json.encode())
        digest.update(repr(astuple(self.settings)[1:]).encode())
        return digest.hexdigest()

    @cached_property
    def width(self) -> int:
        """The length of a vector."""
        return int(self._embed([self.tokens.ids("a")]).shape[1])

    def portable(self) -> "Encoder":
        """Give this encoder, which needs no PyTorch."""
        return self

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> Floats:
        """Give one vector a text. Tokens past the encoder's limit are ignored."""
        vectors = np.zeros((len(texts), self.width), dtype=np.float32)
        done = 0
        for rows, batch in self._batches(texts):
            vectors[rows] = self._embed(batch)
            done += len(rows)
            progress("Embedding", done, len(texts))
        return vectors

    def _batches(self, texts: Sequence[str]) -> Iterator[tuple[list[int], list[list[int]]]]:
        """Group messages of equal token count, so that no work is spent on padding."""
        for start in range(0, len(texts), _MESSAGES_PER_ROUND):
            stop = min(start + _MESSAGES_PER_ROUND, len(texts))
            ids = {row: self.tokens.ids(texts[row]) for row in range(start, stop)}
            by_length = defaultdict(list)
            for row, tokens in ids.items():
                by_length[len(tokens)].append(row)
            for length, rows in by_length.items():
                size = max(1, _TOKENS_PER_BATCH // length)
                for first in range(0, len(rows), size):
                    batch = rows[first : first + size]
                    yield batch, [ids[row] for row in batch]

    def _embed(self, batch: list[list[int]]) -> Floats:
        ids = np.array(batch)
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.indices(ids.shape)[1],
        }
        feed = {n: offered[n].astype(kind) for n, kind in self._inputs.items() if n in offered}
        try:
            (output,) = self._session.run([self._output], feed)
        except Exception as error:
            raise EncoderError(
                f"The encoder {self.settings.name} does not run: {error}. Choose a text encoder "
                "that was exported for feature extraction, with its own tokenizer.json."
            ) from error
        output = output.astype(np.float32)
        if output.ndim == 3:
            output = np.hstack([POOLINGS[mode](output) for mode in self.settings.pooling])
        return unit_rows(output) if self.settings.unit_length else output
