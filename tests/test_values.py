"""Names, places and numbers count only where the examples show that they decide the intent."""

import pickle

import numpy as np
import pytest

from demur import IntentClassifier
from demur.checking.values import find_giveaways
from demur.data import Example, Examples
from demur.detectors.values import Values
from demur.detectors.values.fitting import find_values

ROWS = {
    "call": ["call Anna", "can you phone Anna", "give Anna a ring", "start a call with Peter"],
    "message": ["text Maria", "send a message to Maria", "write to Maria", "drop Tom a note"],
    "track": ["where is order 48213", "track my order 48213", "has order 48213 been shipped"],
    "cancel": ["cancel my order", "please stop the order", "i want to cancel an order"],
    "north": ["what is the address of the Oslo office", "opening hours of the Oslo office"],
    "south": ["what is the address of the Rome office", "opening hours of the Rome office"],
    "research": ["what is the R&D budget", "who leads R&D", "explain R&D to me"],
}
PAIRS = [(text, label) for label, texts in ROWS.items() for text in texts]
pytestmark = pytest.mark.filterwarnings("ignore::demur.DemurWarning")


@pytest.fixture(scope="module")
def model():
    return IntentClassifier().fit(*zip(*PAIRS, strict=True))


def test_every_name_gets_the_same_probabilities(model):
    names = ["Maria", "anna", "Priya", "OLUWASEUN", "José García", "Sun-hee", "O'Brien"]
    texts = [f"please call {name}" for name in names]
    assert set(model.predict(texts)) == {"call"}
    assert np.ptp(model.predict_proba(texts), axis=0).max() < 1e-3


def test_a_word_for_a_person_or_a_name_is_no_name(model):
    texts = [f"tell {word}" for word in ("name", "profile", "actor")]
    assert model.model_.values.mask(texts, model.model_.encoder.encode)[0] == texts


def test_an_order_number_does_not_pull(model):
    assert model.predict(["cancel order 48213", "track order #77"]).tolist() == ["cancel", "track"]


def test_a_value_that_tells_intents_apart_still_does(model):
    texts = ["where is the Oslo office", "where is the Rome office"]
    assert model.predict(texts).tolist() == ["north", "south"]


def test_a_taught_acronym_is_a_word(model):
    assert model.predict(["R&D", "r & d?"]).tolist() == ["research"] * 2


def test_saved_values_mask_alike_and_hold_no_message(model):
    values, encode = model.model_.values, model.model_.encoder.encode
    texts = ["write to nkechi about order 99120"]
    assert values.mask(texts, encode)[0] == ["write to someone about order"]
    for saved, load in (
        (values.to_bytes(), Values.from_bytes),
        (pickle.dumps(values), pickle.loads),
    ):
        assert b"nkechi" not in saved
        assert load(saved).mask(texts, encode)[0] == ["write to someone about order"]


def test_another_language_keeps_its_words():
    texts = ["Wetter in Bonn", "regnet es morgen", "Zug nach Kiel", "Fahrkarte kaufen"]
    model = IntentClassifier().fit(texts, ["weather", "weather", "train", "train"]).model_
    assert model.values.mask(["zug nach bonn"], model.encoder.encode)[0] == ["zug nach bonn"]


def test_a_bot_with_hardly_a_value_masks_none_and_encodes_nothing():
    texts = ["a room in London for 14 nights", *["what is the time"] * 99]
    found = find_values(texts, [*map(str.lower, texts)], [0] * len(texts), ["a"], encode=None)
    assert found.values.mask(["pay 250 to maria"], encode=None)[0] == ["pay 250 to maria"]


def test_check_names_the_values_that_give_an_intent_away(model):
    examples = Examples([Example(text, label, "bot.csv") for text, label in PAIRS])
    found = [finding.message for finding in find_giveaways(examples, model.model_.encoder)]
    assert [message.split()[0] for message in found] == ['"48213"', '"anna"', '"maria"']
    assert "3 of the 4 examples of call" in found[1]
