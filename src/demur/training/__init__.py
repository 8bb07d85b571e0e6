"""Examples and traffic → a model."""

from typing import TYPE_CHECKING

from demur._utils.lazy import lazy_attributes

if TYPE_CHECKING:
    from demur.training.arguments import as_labels, as_pairs, as_traffic, as_training_set
    from demur.training.before_after import Retraining
    from demur.training.encoder_loader import EncoderLoader
    from demur.training.fitting import train
    from demur.training.recalibration import calibrate, certify
    from demur.training.replacement import replacement_at
    from demur.training.retraining import retrain, train_with_traffic
    from demur.training.samples import join_traffic

__all__ = [
    "EncoderLoader",
    "Retraining",
    "as_labels",
    "as_pairs",
    "as_traffic",
    "as_training_set",
    "calibrate",
    "certify",
    "join_traffic",
    "replacement_at",
    "retrain",
    "train",
    "train_with_traffic",
]

# Imported on first use, so that a program which only loads a model starts sooner.
_HOMES = {
    "EncoderLoader": "encoder_loader",
    "Retraining": "before_after",
    "as_labels": "arguments",
    "as_pairs": "arguments",
    "as_traffic": "arguments",
    "as_training_set": "arguments",
    "calibrate": "recalibration",
    "certify": "recalibration",
    "join_traffic": "samples",
    "replacement_at": "replacement",
    "retrain": "retraining",
    "train": "fitting",
    "train_with_traffic": "retraining",
}
if not TYPE_CHECKING:
    __getattr__ = lazy_attributes(__name__, _HOMES)
