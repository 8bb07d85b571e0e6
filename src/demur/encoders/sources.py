"""Find an encoder's files in a folder or on the Hugging Face Hub."""

import hashlib
import json
import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from demur._utils.atomic import atomic_file
from demur._utils.caches import cache_folder
from demur._version import __version__
from demur.encoders.hub import GRAPH_FILES, hub_folder
from demur.encoders.onnx import Encoder, EncoderSettings
from demur.encoders.pooling import pooling_modes
from demur.errors import DemurWarning, EncoderError
from demur.settings import DEFAULT_ENCODER

_POOLING_FILE = "1_Pooling/config.json"
# No sentence vector is this short, and the scores of a classifier's classes mostly are.
_LEAST_WIDTH = 16
MAX_TOKENS = 512

Exporter = Callable[[str, Path], tuple[Path, Path]]
"""Makes an ONNX file and a tokenizer.json for a model, given its name and its folder."""


def load_encoder(
    name: str | os.PathLike[str] = DEFAULT_ENCODER,
    export: Exporter | None = None,
    full_precision: bool = False,
) -> Encoder:
    """Load an encoder from a folder, or by its hub name, downloading it the first time.

    A BERT is turned into 8 bits, unless that changes its vectors or `full_precision` is set.
    """
    name = os.fspath(name)
    folder = Path(name).expanduser()
    is_local = folder.is_dir()
    if not is_local and (folder.exists() or folder.is_absolute() or name.startswith((".", "~"))):
        raise EncoderError(
            f"The encoder {name} is not a folder. Give the folder that holds tokenizer.json and "
            f"an ONNX file, or a hub name such as {DEFAULT_ENCODER}."
        )
    folder = folder if is_local else hub_folder(name)
    graph, tokenizer = _find_graph(folder), folder / "tokenizer.json"
    if graph is None and export and (folder / "config.json").is_file():
        graph, tokenizer = export(name, folder)
    if graph is None or not tokenizer.is_file():
        missing = "ONNX file (model.onnx or onnx/model.onnx)" if graph is None else tokenizer.name
        raise EncoderError(
            f"The encoder {name} has no {missing}. Choose one that has, such as {DEFAULT_ENCODER}."
        )
    modules = _modules(folder / "modules.json")
    pooling = _read_config(folder / modules.get("Pooling", "1_Pooling") / "config.json")
    if not pooling and not is_local:
        pooling = _original_pooling(name, folder) or {}
    shown = folder.resolve().name if is_local else name
    settings = EncoderSettings(shown, pooling_modes(pooling), _token_limit(folder))
    versions = tuple(file.stat().st_mtime_ns for file in (graph, tokenizer))
    files = graph.absolute(), tokenizer.absolute()
    encoder = _read_encoder(*files, settings, full_precision, versions, not is_local)
    if "Dense" in modules and not encoder.pools_itself:
        warnings.warn(
            f"The encoder {name} has a dense layer after its pooling, which its ONNX file lacks. "
            "Its vectors are used without that layer.",
            DemurWarning,
            stacklevel=2,
        )
    return encoder


@lru_cache(maxsize=1)
def _read_encoder(
    graph: Path,
    tokenizer: Path,
    settings: EncoderSettings,
    full_precision: bool,
    versions: tuple[int, ...],
    is_download: bool,
) -> Encoder:
    """Keep the last encoder, which cross-validation asks for once a fold."""
    text = tokenizer.read_text(encoding="utf-8", errors="replace")
    if full_precision or not is_download:
        return _build_encoder(graph, text, settings, full_precision)
    # Making the 8-bit graph takes longer than a small bot's training, so it is kept on disk.
    source = repr((__version__, graph, versions, settings)).encode()
    kept = cache_folder() / "encoders" / f"{hashlib.sha256(source).hexdigest()[:24]}.int8.onnx"
    with suppress(OSError, EncoderError):
        return Encoder(kept.read_bytes(), text, replace(settings, bits=8))
    encoder = _build_encoder(graph, text, settings, full_precision)
    if encoder.settings.bits == 8:
        with suppress(OSError), atomic_file(kept, binary=True) as file:
            file.write(encoder.graph)
    return encoder


def _build_encoder(
    graph: Path, tokenizer: str, settings: EncoderSettings, full_precision: bool
) -> Encoder:
    from demur.encoders.bert import graph_weights
    from demur.encoders.quantization import quantized

    encoder = Encoder(_whole_graph(graph), tokenizer, settings)
    _refuse_classifier(encoder)
    if full_precision:
        return encoder
    return quantized(encoder, graph_weights(encoder.graph)) or encoder


def _whole_graph(path: Path) -> bytes:
    """Read an ONNX file with any external data put in, since a model must hold its encoder."""
    import onnx

    graph = path.read_bytes()
    # Each tensor of external data has this key. Most graphs lack it, and need not be parsed.
    if b"location" not in graph:
        return graph
    try:
        return bytes(onnx.load(path, "protobuf").SerializeToString())
    except Exception as error:  # The errors vary with the version of protobuf.
        raise EncoderError(
            f"{path} or its external data does not load ({error}). Put both in one folder, as "
            "plain files of under 2 GB in all, and give that folder."
        ) from error


def _refuse_classifier(encoder: Encoder) -> None:
    is_short = encoder.width < _LEAST_WIDTH and not encoder.encode_tokens(["a"])[1][0].states.size
    if is_short or "logits" in encoder.output_name:
        raise EncoderError(
            f"The encoder {encoder.settings.name} gives a classifier's scores ({encoder.width:,} "
            f"numbers, named {encoder.output_name}), and no sentence vectors. Choose a model that "
            f"was exported for feature extraction, such as {DEFAULT_ENCODER}."
        )


def _modules(path: Path) -> dict[str, str]:
    """Give the folder of each kind of step that a sentence-transformers model lists."""
    try:
        listed = json.loads(path.read_bytes()) if path.is_file() else []
        return {step["type"].rpartition(".")[2]: str(step.get("path", "")) for step in listed}
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise EncoderError(f"{path} is no list of modules ({error}). Fetch it again.") from error


def _find_graph(folder: Path) -> Path | None:
    for name in GRAPH_FILES:
        if (folder / name).is_file():
            return folder / name
    others = [*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")]
    return others[0] if len(others) == 1 else None


def _read_config(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise EncoderError(f"{path} is not a JSON object ({error}). Fetch it again.") from error


def _token_limit(folder: Path) -> int:
    limits = [
        _read_config(folder / "sentence_bert_config.json").get("max_seq_length"),
        _read_config(folder / "tokenizer_config.json").get("model_max_length"),
        _read_config(folder / "config.json").get("max_position_embeddings"),
    ]
    return min([MAX_TOKENS, *(limit for limit in limits if isinstance(limit, int))])


def _original_pooling(name: str, folder: Path) -> dict[str, Any] | None:
    """Look up the pooling of the model that an ONNX conversion was made from.

    Conversions on the hub leave the pooling file behind, but their config names the original.
    """
    from huggingface_hub import hf_hub_download

    if name == DEFAULT_ENCODER:
        return {"pooling_mode": "mean"}
    original = str(_read_config(folder / "config.json").get("_name_or_path") or name)
    for cached_only in (True, False):
        try:
            path = hf_hub_download(original, _POOLING_FILE, local_files_only=cached_only)
        except Exception:  # The errors of the hub's HTTP client vary with its version.
            continue
        return _read_config(Path(path))
    warnings.warn(
        f"The encoder {name} does not say how it pools, so the mean of its tokens is used. If "
        f"that is wrong, put its files in a folder with a {_POOLING_FILE}.",
        DemurWarning,
        stacklevel=2,
    )
    return None
