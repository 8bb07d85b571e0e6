"""What a release gave its users stays theirs. Never regenerate these fixtures."""

import gzip
import json
import pickle
from pathlib import Path

import pytest

from demur import IntentClassifier
from tests.freeze_release import NOW
from tests.public_interface import public_interface

RELEASED = Path(__file__).parent / "released"
SAVED = Path(__file__).parent / "saved_models"


def test_no_name_argument_flag_route_or_field_of_a_release_is_gone(tmp_path, tiny_encoder):
    lists = [path.read_text(encoding="utf-8") for path in RELEASED.glob("interface-*.txt")]
    promised = {line for text in lists for line in text.splitlines()}
    assert "flag train --output" in promised
    assert sorted(promised - public_interface(tmp_path, tiny_encoder)) == []


def roughly(stored):
    """Match the same JSON, but for rounding and for fields that were added since."""
    if isinstance(stored, dict):
        return Holding({name: roughly(value) for name, value in stored.items()})
    if isinstance(stored, list):
        return [*map(roughly, stored)]
    return pytest.approx(stored, abs=1e-4) if isinstance(stored, float) else stored


class Holding(dict):
    def __eq__(self, other):
        return all(name in other and other[name] == value for name, value in self.items())


def assert_same_decisions(model, expected):
    for stored in json.loads(expected.read_text(encoding="utf-8")):
        decision = model.decide(stored["text"], stored.pop("allowed", None), reference_time=NOW)
        assert roughly(stored) == decision.to_dict()


@pytest.mark.parametrize("expected", sorted(SAVED.glob("format-*.json")), ids=lambda p: p.stem)
def test_a_folder_of_a_release_keeps_its_decisions(expected, tmp_path):
    IntentClassifier.load(expected.with_suffix("")).save(tmp_path)
    for folder in (expected.with_suffix(""), tmp_path):
        assert_same_decisions(IntentClassifier.load(folder), expected)


@pytest.mark.parametrize("expected", sorted(RELEASED.glob("*.json")), ids=lambda p: p.stem)
def test_a_pickle_of_a_release_keeps_its_decisions(expected, tmp_path):
    model = pickle.loads(gzip.decompress(expected.with_suffix(".pickle.gz").read_bytes()))
    model.save(tmp_path)
    assert model.get_params().keys() == IntentClassifier().get_params().keys()
    for opened in (model, pickle.loads(pickle.dumps(model)), IntentClassifier.load(tmp_path)):
        assert_same_decisions(opened, expected)
