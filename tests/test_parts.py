"""Messages as people write them: courtesies, markup, refusals, two requests and short replies."""

import csv
import pickle
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur import DataError, IntentClassifier, read_examples
from demur.evaluation.rewrites import measure_rewrites
from demur.model import ScoredBatch
from demur.storage import load_model
from demur.text.clauses import MAX_CLAUSES, split
from demur.text.markup import blank_markup
from demur.text.normalization import prepare
from demur.text.troubles import Report, report_of
from tests.conftest import TRAVEL

REQUEST = "my suitcase never came out on the belt"
PIECES = ["<p>", "</p>", "<br>", "&amp;", "**", "> ", "\n", "-- \n", "hi", ", ", ". ", " and "]
PIECES += ["don't ", "cancel it", "thanks", "Regards,", " ", "İ", "👍", "。", '"', "just do"]


@pytest.fixture(scope="module")
def model(travel_model):
    return travel_model.model_


def decide(model, text, allowed=None):
    return next(model.decide([text], model.allowing(allowed)))


def spans(decision):
    return [
        (part.role, part.intent, decision.text[part.start : part.end]) for part in decision.parts
    ]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=40).map("".join))
def test_clauses_lie_in_order_within_the_written_text(text):
    assert len(blank_markup(text)) == len(text)
    message = split(text)
    places = [place for clause in message.clauses for place in message.span([clause])]
    assert places == sorted(places)
    assert all(0 <= place <= len(text) for place in places)
    assert len(message.clauses) <= MAX_CLAUSES


@pytest.mark.parametrize(
    "wrapping",
    [
        "<div><p>{}&nbsp;</p></div>",
        "<style>p {{color: red}}</style><b>{}</b><blockquote>cancel my hotel</blockquote>",
        "**{}**",
        "Hello there, good morning! How are you? {}",
        "hi {} thanks",
        "{}. Thanks, Priya",
        "{}\r\n\r\nKind regards,\r\nAna Lima\r\nCar Rental Desk",
        "{}\n\nOn Mon, 3 June 2024, Ana <a@example.com> wrote:\n> book a flight to Rome",
        "> Would you like to rent a car?\n{}",
        "From: a@example.com\nTo: b@example.com\n\n{}\n-- \nBook hotels with us",
        "Sorry for disturbing you so late. {}. I would be thankful for an answer.",
    ],
)
def test_what_surrounds_a_request_does_not_count(model, wrapping):
    plain, wrapped = model.decide([REQUEST, wrapping.format(REQUEST)])
    assert (wrapped.intent, wrapped.reason) == ("lost_baggage", "confident")
    assert wrapped.confidence == pytest.approx(plain.confidence, abs=1e-3)


@pytest.mark.parametrize("text", ["how do i centre a <div>", "a < b and c > d", "> only a quote"])
def test_text_that_only_looks_like_markup_stays(text):
    assert prepare(blank_markup(text)) == text


def test_an_unknown_request_wins_over_a_greeting_and_a_greeting_alone_is_one(model):
    texts = ["Hello, good morning! Who painted the Mona Lisa?", "Hi there! How are you?", "Hi Sam!"]
    assert [decision.intent for decision in model.decide(texts)] == [None, "greet", "greet"]


def test_the_demand_at_the_end_of_a_complaint_counts(model):
    story = "I have flown with you for years. The plane was late and the food was cold. Nobody "
    decision = decide(model, f"{story}apologised. I want to speak to a real person now")
    assert spans(decision) == [("request", "talk_to_agent", "I want to speak to a real person now")]


def test_further_requests_have_their_spans_in_the_written_text(model):
    text = "<p>hi! cancel my flight to Oslo, and where is my bag? Also, I need a rental car</p>"
    decision = decide(model, text)
    assert decision.intent == "cancel_flight"
    found = [(one["intent"], text[one["start"] : one["end"]]) for one in decision.to_dict()["also"]]
    assert found == [("lost_baggage", "where is my bag"), ("rent_car", "I need a rental car")]
    narrowed = decide(model, text, ["cancel_flight", "rent_car"])
    assert [request.intent for request in narrowed.also] == ["rent_car"]
    assert decide(model, "book a flight between Rome and New York").also == []


@pytest.mark.parametrize(
    "text",
    [
        "cancel my flight and my hotel",
        "1) cancel my flight 2) cancel my hotel",
        "cancel my flight,cancel my hotel",
    ],
)
def test_two_requests_are_found_however_they_are_joined(model, text):
    for decision in (decide(model, text), model.resolve("both", ["cancel_flight", "cancel_hotel"])):
        found = [decision.intent, *(request.intent for request in decision.also)]
        assert found == ["cancel_flight", "cancel_hotel"]


def test_a_taught_combination_wins(travel):
    both = ["get me a flight plus accommodation", "i need a package holiday", "flight and hotel"]
    labels = travel.labels + ["book_flight+book_hotel"] * 3
    model = IntentClassifier().fit(travel.texts + both, labels)
    decision = model.decide("reserve a hotel room for two nights. Also, book a flight to Rome")
    assert (decision.intent, decision.also) == ("book_flight+book_hotel", [])


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        ("do not cancel my flight", "cancel_flight"),
        ("ok 👍 DON’T cancel my flight!", "cancel_flight"),
        ("stop, do not book a hotel", "book_hotel"),
        ("Hi, I never asked to rent a car", "rent_car"),
        ("there's no need to change my flight", "change_flight"),
        ("my luggage is not lost", "lost_baggage"),
        ("my suitcase was lost, but it has been found now", "lost_baggage"),
        ("cancel my flight. wait, never mind", "cancel_flight"),
        ("do NOT, under any circumstances, cancel my flight", "cancel_flight"),
        ("if you can avoid it do not cancel my flight", "cancel_flight"),
        ("I won't be cancelling my flight", "cancel_flight"),
        ("my flight should not be cancelled", "cancel_flight"),
        ("make sure not to cancel my hotel", "cancel_hotel"),
    ],
)
def test_a_refused_intent_is_not_answered(model, text, refused):
    decision = decide(model, text)
    assert (decision.intent, decision.action, decision.reason) == (None, "fallback", "refused")
    assert [part.intent for part in decision.parts if part.role == "refusal"] == [refused]


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("don't cancel my flight, change it", "change_flight"),
        ("no need to cancel, just move my flight", "change_flight"),
        ("i don't want a hotel i want a flight", "book_flight"),
        ("don't book a flight to Rome, book a flight to Paris", "book_flight"),
        ("my bag has not arrived", "lost_baggage"),
        ("cancel the hotel not the flight", "cancel_hotel"),
        ("I don't want to talk to a bot", "talk_to_agent"),
        ("don't forget to book my hotel", "book_hotel"),
        ("I don't need the hotel room anymore", "cancel_hotel"),
        ("that's not right", "deny"),
    ],
)
def test_what_a_negative_message_asks_for_is_found(model, text, intent):
    assert decide(model, text).intent == intent


@pytest.mark.parametrize(
    ("text", "intent", "reason"),
    [
        ("alright then", "affirm", "confident"),
        ("yes, for two nights", "affirm", "confident"),
        ("no that's not correct", "deny", "confident"),
        ("don't book the flight", "deny", "confident"),
        ("maybe", None, "unknown"),
        ("book a hotel", None, "not_allowed"),
    ],
)
def test_a_closed_question_expects_a_short_reply(model, text, intent, reason):
    decision = decide(model, text, ["affirm", "deny"])
    assert (decision.intent, decision.reason) == (intent, reason)


@pytest.mark.parametrize(
    ("reply", "intent", "reason"),
    [
        ("the second one", "cancel_hotel", "chosen"),
        ("1", "cancel_flight", "chosen"),
        ("The hotel, please", "cancel_hotel", "chosen"),
        ("not the flight", "cancel_hotel", "chosen"),
        ("the hotel, not the flight", "cancel_hotel", "chosen"),
        ("keep the flight", "cancel_flight", "below_threshold"),
        ("yes", "cancel_flight", "below_threshold"),
        ("neither", None, "refused"),
        ("book a hotel", "book_hotel", "confident"),
        ("the third one", None, "unknown"),
    ],
)
def test_the_reply_to_a_clarification_is_resolved(model, reply, intent, reason):
    decision = model.resolve(reply, ["cancel_flight", "cancel_hotel"])
    assert (decision.intent, decision.reason) == (intent, reason)


def test_the_place_of_an_option_is_no_entity(travel, tiny_encoder):
    model, options = IntentClassifier(tiny_encoder, builtin_entities="all"), ["greet", "rent_car"]
    model.fit(travel)
    for reply in ("the first", "2", "number two please"):
        assert model.decide(reply).entities
        assert model.resolve(reply, options).entities == []
    assert model.resolve("yes, for 2 days", options[1:]).entities


def test_a_yes_takes_an_only_option_and_options_must_be_intents(model):
    assert model.resolve("yes please", ["rent_car"]).intent == "rent_car"
    for options in ([], "rent_car", ["rent_boat"]):
        with pytest.raises(DataError):
            model.resolve("yes", options)


def test_a_plain_message_takes_one_pass_and_a_long_one_a_bounded_number(model):
    with mock.patch.object(model.encoder, "encode", wraps=model.encoder.encode) as encode:
        decide(model, "Can I bring a second suitcase?")
        assert [len(call.args[0]) for call in encode.call_args_list] == [1]
        decide(model, " ".join(f"Bag number {number} is gone." for number in "abcdefghij" * 30))
        assert sum(len(call.args[0]) for call in encode.call_args_list) <= 2 * MAX_CLAUSES + 2


MIXED = ["hi, rent a car and where is my bag", "do not book a hotel", "", "fly to Lagos", "👍"]


def test_scored_rows_can_be_taken_and_joined(model):
    alone = [decide(model, text) for text in MIXED]
    scored = ScoredBatch.join([*model.score(MIXED[:2]), *model.score(MIXED[2:])])
    rows = np.arange(len(MIXED))[::-1]
    for one, other in zip(model.decide_scored(scored.take(rows)), alone[::-1], strict=True):
        assert (one.intent, one.reason, one.parts) == (other.intent, other.reason, other.parts)
    assert model.predict_scored(scored).probabilities.sum(axis=1) == pytest.approx(1)


def test_a_saved_model_keeps_its_parts_and_one_without_them_reads_whole(model, travel_folder):
    for opened in (load_model(travel_folder), pickle.loads(pickle.dumps(model))):
        assert [*opened.decide(MIXED)] == [*model.decide(MIXED)]
    whole = decide(replace(model, part_scorer=None), "do not cancel my flight")
    assert (whole.intent, whole.parts) == ("cancel_flight", [])


def test_the_rewrites_show_what_the_parts_are_worth(model):
    test = read_examples(TRAVEL / "test.csv")
    after, before = (
        {r.rewrite: r.share for r in measure_rewrites(one, test.texts, test.labels, max_rows=16)}
        for one in (model, replace(model, part_scorer=None))
    )
    assert min(after.values()) >= 0.75
    assert before["two requests"] == 0
    assert before["email"] < after["email"]


@pytest.mark.parametrize(
    "case", ["negation", "greetings", "two-intents", "names-and-places", "on-off", "acronyms"]
)
@pytest.mark.filterwarnings("ignore::demur.DemurWarning")
def test_at_most_a_tenth_of_a_hard_case_is_answered_wrongly(public_data, case):
    folder = public_data / "hard-messages" / case
    taught = read_examples(folder / "train.csv")
    with (folder / "test.csv").open(encoding="utf-8") as file:
        texts, labels = zip(*[*csv.reader(file)][1:], strict=True)
    decisions = IntentClassifier().fit(taught.texts, taught.labels).decide(list(texts))
    right = [
        {decision.intent, *(one.intent for one in decision.also)} == set(label.split("+"))
        for decision, label in zip(decisions, labels, strict=True)
        if decision.action == "answer"
    ]
    # Falling back on everything would pass the limit too, so most requests must be understood.
    known = [
        (d, label) for d, label in zip(decisions, labels, strict=True) if label != "out_of_scope"
    ]
    assert np.mean([d.intent in label.split("+") for d, label in known]) >= 0.8
    assert right.count(False) <= len(texts) / 10
    assert right.count(True) >= len(known) / 4


def test_a_bot_whose_intents_all_come_in_pairs_answers_and_still_rejects():
    frames = ["turn {1} the {0}", "{0} {1}", "please switch my {0} {1}", "i want the {0} {1}"]
    frames += ["can you put the {0} {1}", "get that {0} {1} for me"]
    things, states = ("fan", "tv", "oven", "sprinkler"), ("on", "off")
    rows = [(f.format(t, s), f"{t}_{s}") for f in frames for t in things for s in states]
    model = IntentClassifier().fit(*zip(*rows, strict=True))
    asked = model.decide(["switch the oven off", "could you turn my fan on", "turn off the car"])
    assert [d.action for d in asked] == ["answer", "answer", "fallback"]
    assert [d.intent for d in asked] == ["oven_off", "fan_on", None]


@pytest.mark.parametrize(
    ("text", "report"),
    [
        ("can't log in account locked", Report.TROUBLE),
        ("could not pay error 500", Report.TROUBLE),
        ("app not opening - error 12", Report.TROUBLE),
        ("i can't see any problem", Report.NO_TROUBLE),
        ("my account is not locked", Report.NO_TROUBLE),
    ],
)
def test_a_trouble_that_follows_a_failure_is_not_denied_by_it(text, report):
    assert report_of(text) == report


@pytest.mark.parametrize("opening", ["how to", "how can i"])
def test_asking_how_to_avoid_a_trouble_denies_none(opening):
    assert report_of(f"{opening} change my seat and pay without any problem") == Report.NOTHING


@pytest.mark.parametrize(
    ("rest", "is_scored"),
    [("my bag is missing. find my lost luggage", False), ("i need a room. book a hotel", True)],
)
def test_a_cut_is_scored_only_if_its_sides_may_differ(model, monkeypatch, rest, is_scored):
    encoded, encode = [], model.encoder.encode
    monkeypatch.setattr(model.encoder, "encode", lambda some: encoded.extend(some) or encode(some))
    decision = decide(model, f"{REQUEST}. {rest}")
    assert (rest in encoded, bool(decision.also)) == (is_scored, is_scored)


def test_a_request_of_two_sentences_is_kept_whole_beside_a_remark(model):
    request = "I booked a room for Friday. I need to cancel it"
    decision = decide(model, f"The enzyme speeds up the chemical reaction considerably. {request}")
    assert spans(decision) == [("request", "cancel_hotel", request)]


def test_a_farewell_with_a_remark_like_its_examples_is_a_farewell(travel):
    taught = ["good to talk to you, bye", "that was a nice talk, see you", "fun talk, goodbye"]
    model = IntentClassifier().fit(travel.texts + taught, travel.labels + ["goodbye"] * 3)
    assert model.decide("good talk, see you later").intent == "goodbye"
