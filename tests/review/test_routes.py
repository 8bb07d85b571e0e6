import re
import subprocess
from dataclasses import replace

import httpx
import numpy as np
import pytest

from demur import DemurError, Inbox
from demur.inbox.arrivals import proving_order
from demur.model import Model
from demur.review import serve_review
from demur.settings import Budget
from demur.storage import load_model, read_checksum, save_model
from tests.conftest import command, demur
from tests.review.conftest import TRAFFIC
from tests.serving.server import eventually


def first_label(site):
    return {"ids": [site.post("teach")[0]["id"]], "intent": "book_flight"}


def test_the_command_has_its_guards_and_a_label_survives_a_kill(tiny_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("DEMUR_API_KEY", "secret")
    inbox = Inbox(tmp_path / "inbox.db")
    inbox.record(TRAFFIC)
    arguments = command("review", tiny_folder, tmp_path / "inbox.db", "--port", 0)
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"at (http://127\.0\.0\.1:\d+)", process.stderr.readline())[1]
            with httpx.Client(base_url=url, timeout=90, trust_env=False) as client:
                assert eventually(lambda: client.get("/api/bot")).status_code == 401
                client.auth = "", "secret"
                assert client.get("/api/bot", headers={"Host": "other.example"}).status_code == 403
                item = client.post("/api/teach", json={}).json()[0]
                client.post("/api/label", json={"ids": [item["id"]], "intent": "pets"})
        finally:
            process.kill()
    assert [(row.text, row.label) for row in inbox.traffic().teaching] == [(item["text"], "pets")]


def test_a_missing_inbox_is_not_made_and_the_error_says_how(tiny_folder, tmp_path):
    assert (
        "demur inbox add"
        in demur("review", tiny_folder, tmp_path / "typo.db", "--port", 0, status=2).stderr
    )
    assert not (tmp_path / "typo.db").exists()


def test_other_computers_are_let_in_only_with_a_key(tiny_folder, tmp_path, monkeypatch):
    monkeypatch.delenv("DEMUR_API_KEY", raising=False)
    with pytest.raises(DemurError, match="Set DEMUR_API_KEY"):
        serve_review(tiny_folder, tmp_path / "inbox.db", port=0, host="0.0.0.0")


def test_another_site_can_neither_write_nor_borrow_the_address(site):
    label = first_label(site)
    for headers in (
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Host": "localhost.other.example", "Sec-Fetch-Site": "same-origin"},
        {"Host": "[broken"},
    ):
        for route in ("label", "retrain"):
            assert site.client.post(f"/api/{route}", json=label, headers=headers).status_code == 403
    assert site.client.get("/api/themes", headers={"Host": "other.example"}).status_code == 403
    assert (site.taught(), site.get("training")["state"]) == ({}, "idle")
    for headers in ({"Origin": site.url}, {"Host": "localhost:9"}, {"Host": "[::1]:9"}):
        assert site.client.post("/api/label", json=label, headers=headers).status_code == 200
    assert "frame-ancestors 'none'" in site.client.get("/").headers["Content-Security-Policy"]


def test_the_key_guards_the_page_and_every_route(start):
    client = start(key="secret", is_local=False).client
    for path in ("/", "/page/main.js", "/api/themes", "/api/progress"):
        assert client.get(path).status_code == 401
        named = {"Host": "review.example"}
        assert client.get(path, auth=("", "secret"), headers=named).status_code == 200
    assert client.post("/api/retrain", auth=("", "wrong")).status_code == 401
    foreign = {"Origin": "http://other.example"}
    assert client.post("/api/retrain", auth=("", "secret"), headers=foreign).status_code == 403


def test_a_bad_request_is_refused_in_words_and_saves_nothing(site):
    label = first_label(site)
    for change, status, words in (
        ({"ids": []}, 422, "ids"),
        ({"ids": [2**64]}, 422, "ids"),
        ({"ids": [7]}, 400, "not in the inbox"),
        ({"intent": "two\nlines"}, 400, "cannot name an intent"),
        ({"intent": True}, 422, "intent"),
        ({"reviewer": "x" * 61}, 422, "reviewer"),
        ({"entities": [{"entity": "city", "start": 0, "end": 9999}]}, 400, "a place of its own"),
    ):
        response = site.client.post("/api/label", json=label | change)
        assert (response.status_code, words in response.json()["detail"]) == (status, True)
    assert site.taught() == {}


def test_two_reviewers_get_different_messages_until_one_leaves(start):
    site = start(TRAFFIC[:60])

    def shown(route, reviewer):
        return [item["id"] for item in site.post(route, reviewer=reviewer)]

    for route in ("teach", "prove"):
        first = shown(route, "one")
        assert first
        assert not set(first) & set(shown(route, "two"))
        site.post("leave", reviewer="one")
        assert shown(route, "two")[0] == first[0]


def test_a_group_leaves_alone_what_another_reviewer_has_labelled(site):
    ids = [item["id"] for item in site.post("teach")]
    site.post("label-theme", ids=ids[:3], intent="theirs", reviewer="one")
    for route in ("label-theme", "dismiss"):
        late = site.client.post(f"/api/{route}", json={"ids": ids[:4], "intent": "twin"})
        assert late.status_code == 409
    assert site.post("label", ids=[ids[3], ids[0]], intent="mine")["left"] == 1
    assert site.post("label-theme", ids=ids[2:6], intent="ours")["left"] == 2
    assert sorted(site.taught().values()) == ["mine", *["ours"] * 2, *["theirs"] * 3]


def test_no_message_waits_for_a_large_inbox_to_be_scored(start, monkeypatch):
    sizes, score = [], Model.score
    monkeypatch.setattr(
        Model, "score", lambda m, texts: sizes.append(len(texts)) or score(m, texts)
    )
    site = start([f"{text} {n}" for text in TRAFFIC for n in range(60)], repeats=1)
    assert len(site.post("teach")) == 10
    eventually(lambda: sum(sizes) >= 1500)
    assert max(sizes) <= 250


def test_the_preview_names_intents_plainly_and_counts_the_answers(start, tiny_model, tmp_path):
    save_model(
        tiny_model.model_.with_budget(Budget(0.3, {"cancel_flight": 0.05})), tmp_path / "own"
    )
    site = start(model=tmp_path / "own")
    site.post("label", **first_label(site))
    site.retrain()
    preview = site.get("preview")
    for said in (" ".join(preview["policy"]), site.get("proof")[1]["summary"]):
        assert "cancel flight" in said
    with site.inbox.database.reading() as db:
        sample = [message.text for message in proving_order(db)[:250]]

    def answered():
        return np.mean([d.action == "answer" for d in load_model(site.folder).decide(sample)])

    before = answered()
    site.post("replace", model=preview["model"])
    assert preview["answered"] == {"rows": 250, "before": before, "after": answered()}
    assert site.get("training")["comparison"]["answered"] == preview["answered"]
    assert before != answered()


def test_a_model_is_replaced_only_as_it_was_previewed(site):
    served, early = read_checksum(site.folder), site.get("preview")["model"]
    site.post("label", ids=[item["id"] for item in site.post("teach")], intent="pets")
    assert site.retrain()["comparison"]["new_intents"] == ["pets"]
    assert "just changed" in site.client.post("/api/replace", json={"model": early}).text
    assert read_checksum(site.folder) == served

    save_model(load_model(site.folder).with_budget(Budget(0.2)), site.folder)
    theirs, previewed = read_checksum(site.folder), site.get("preview")["model"]
    assert "outside this review" in site.client.post("/api/replace", json={"model": previewed}).text
    assert read_checksum(site.folder) == theirs

    site.retrain()
    site.post("replace", model=site.get("preview")["model"])
    replaced = load_model(site.folder)
    assert ("pets" in replaced.intents, replaced.policy.max_error) == (True, 0.2)


def test_a_retraining_that_fails_says_why(start, tiny_folder, tmp_path):
    save_model(replace(load_model(tiny_folder), examples=None), tmp_path / "bare")
    site = start(model=tmp_path / "bare")
    site.post("label", **first_label(site))
    training = site.retrain()
    assert training["state"] == "idle"
    assert "no training text" in training["error"]
