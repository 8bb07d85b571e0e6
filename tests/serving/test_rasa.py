"""One guarded server with two workers, set up for a Rasa bot."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from copy import copy

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur import IntentClassifier
from demur.policy import Decision, RankedIntent
from demur.serving.rasa import decision_reply, payload_reply
from tests.local_server import serve
from tests.serving.server import eventually, running

KEY = "s3cret"
OSLO = {"entity": "city", "value": "Oslo", "start": 0, "end": 4}
INTENTS = ["greet", "faq/hours", "faq/price", "opening hours"]


@pytest.fixture(scope="module")
def nlu():
    replies = []
    with serve(lambda path: replies.pop()() if replies else b'{"entities": []}') as (url, paths):
        yield url, paths, replies


@pytest.fixture(scope="module")
def bot(travel, tiny_encoder, tmp_path_factory):
    labels = [label.replace("cancel_", "cancel/") for label in travel.labels]
    model, folder = IntentClassifier(tiny_encoder), tmp_path_factory.mktemp("bot") / "model"
    model.fit(travel.texts, labels).save(folder)
    return model, folder


@pytest.fixture(scope="module")
def server(bot, nlu):
    rasa = ["--unknown-intent", "out_of_scope", "--entities-from", f"{nlu[0]}/?token=theirs"]
    with running(bot[1], "--workers", 2, *rasa, "--entities-timeout", 2, key=KEY) as server:
        yield server


def decision(action, intent, *ranking):
    unknown = 1 - sum(share for _, share in ranking)
    ranked = [RankedIntent(*entry) for entry in ranking]
    return Decision("hi", intent, ranking[0][1] if intent else unknown, unknown, action, [], ranked)


def names(reply):
    assert reply["intent"] == reply["intent_ranking"][0]
    return [entry["name"] for entry in reply["intent_ranking"]]


def test_anything_but_an_answer_puts_the_fallback_before_the_candidates():
    unsure = decision("clarify", "greet", ("greet", 0.4), ("faq/hours", 0.3), ("faq/price", 0.2))
    unknown = decision("fallback", None, ("greet", 0.1))
    assert names(decision_reply(unsure, INTENTS, "oos")) == ["nlu_fallback", "faq", "greet"]
    assert names(decision_reply(unknown, INTENTS, None)) == ["nlu_fallback", "greet"]
    assert decision_reply(unknown, INTENTS, "oos")["intent"] == {"name": "oos", "confidence": 0.9}


def test_a_retrieval_intent_has_its_key_where_rasa_looks():
    sure = decision("answer", "faq/price", ("faq/price", 0.6), ("greet", 0.2), ("faq/hours", 0.15))
    for reply, share in (
        (decision_reply(sure, INTENTS, None), 0.8),
        (payload_reply("/faq/price", INTENTS), 1),
    ):
        selector = reply["response_selector"]
        assert (reply["intent"]["name"], selector["all_retrieval_intents"]) == ("faq", ["faq"])
        response = selector["faq"]["response"]
        assert response["utter_action"] == f"utter_{response['intent_response_key']}"
        assert (response["intent_response_key"], response["confidence"]) == (
            "faq/price",
            pytest.approx(share),
        )


@pytest.mark.parametrize(
    ("text", "name", "confidence", "entities"),
    [
        (" /restart ", "restart", 1, []),
        ("/opening hours", "opening hours", 1, []),
        ('/inform {"city": "Oslo"}', "inform", 1, [("city", "Oslo")]),
        ('/inform@0.5{"n": [1, 2], "a": NaN}', "inform", 0.5, [("n", 1), ("n", 2), ("a", None)]),
        ("/inform@7{city: Oslo}", "inform", 1, []),
    ],
)
def test_a_payload_passes_through(text, name, confidence, entities):
    reply = payload_reply(text, INTENTS)
    assert reply["intent"] == {"name": name, "confidence": confidence}
    assert [(entity["entity"], entity["value"]) for entity in reply["entities"]] == entities


@pytest.mark.parametrize("text", ["/", "/ hello", "/what do you mean", "a/greet", "//greet"])
def test_other_text_with_a_slash_is_classified(text):
    assert payload_reply(text, INTENTS) is None


@given(st.text('/@{}[]":, 1.e9a', max_size=30))
def test_any_payload_gives_valid_json(text):
    reply = payload_reply(f"/a{text}", INTENTS)
    assert json.loads(json.dumps(reply, allow_nan=False)) == reply


def test_the_key_guards_all_but_health(server):
    with httpx.Client(base_url=server.url, trust_env=False) as stranger:
        statuses = {
            path: stranger.get(f"{path}?token={KEY}").status_code
            for path in ("/", "/v1/model", "/metrics", "/openapi.json", "/x", "/health", "/ready")
        }
        assert list(statuses.values()) == [401] * 5 + [200] * 2
        for path, token, headers, status in (
            ("/model/parse", KEY, {}, 200),
            (f"/model/parse?token={KEY}", None, {}, 200),
            ("/model/parse", None, {"X-API-Key": KEY}, 200),
            ("/model/parse", None, {}, 401),
            ("/model/parse?token=é", 7, {"Authorization": "Basic !"}, 401),
            ("/v1/predict", KEY, {"Authorization": b"Bearer \xe9"}, 401),
        ):
            body = {"text": "hello", "message_id": "1", "token": token}
            assert stranger.post(path, json=body, headers=headers).status_code == status
    assert KEY not in server.log.read_text()


def test_entities_are_merged_and_never_hold_the_intent_back(server, nlu):
    _, paths, replies = nlu
    replies.append(lambda: json.dumps({"intent": {"name": "x"}, "entities": [OSLO]}).encode())
    reply = server.post("/model/parse", text="i want to cancel my hotel booking")
    assert (names(reply)[0], reply["entities"]) == ("cancel", [OSLO])
    assert paths[-1] == "/model/parse?token=theirs"
    released = threading.Event()
    for failure in (
        lambda: None,
        lambda: b"<html>",
        lambda: b"[]",
        lambda: released.wait() and b"",
    ):
        replies.append(failure)
        reply = server.post("/model/parse", text="hgkdlsqwe")
        assert (names(reply)[0], reply["entities"]) == ("out_of_scope", [])
    released.set()
    assert server.metric("demur_entity_failures_total") == 4
    assert "theirs" not in server.log.read_text()


def test_the_metrics_count_every_worker(server):
    prefixes = ['demur_messages_total{action="answer"}', "demur_unknown_messages_total"]
    prefixes += ["demur_confidence_count", 'demur_request_seconds_count{route="/v1/predict"}']
    before = [server.metric(prefix) for prefix in prefixes]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: server.post("/v1/predict", texts=["y", "", ""]), range(60)))
    expected = [start + count for start, count in zip(before, (60, 120, 180, 60), strict=True)]
    eventually(lambda: [server.metric(prefix) for prefix in prefixes] == expected, 10)
    assert 'route="/x"' not in server.client.get("/metrics").text


def test_a_new_model_drops_no_request_and_a_broken_one_leaves_the_old(server, bot):
    (model, folder), is_over = bot, threading.Event()

    def keep_asking():
        intents = set()
        while not is_over.is_set():
            intents.add(server.post("/v1/predict", text="y")["intent"])
        return intents

    def reloads(result):
        return server.metric(f'demur_reloads_total{{result="{result}"}}')

    # A worker that is still starting would load the new model at once, and count no reload.
    times = set()
    eventually(
        lambda: times.add(server.client.get("/v1/model").json()["loaded_at"]) or len(times) == 2
    )
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(keep_asking)
        try:
            with pytest.warns(UserWarning, match="rough"):
                copy(model).fit(["y", "n"], ["agree", "refuse"]).save(folder)
            eventually(lambda: reloads("success") == 2)
            (folder / "arrays.safetensors").write_bytes(b"broken")
            eventually(lambda: reloads("failure") == 2)
        finally:
            is_over.set()
        assert asking.result() == {"affirm", "agree"}
    described = server.client.get("/v1/model").json()
    assert described["intents"] == ["agree", "refuse"]
    assert "arrays.safetensors is cut off" in described["reload_error"]
