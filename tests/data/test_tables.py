import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur import DataError, read_examples

ROWS = [
    ("book a café, please", "book"),
    ('say "hi"; it’s me', "greet"),
    ("NA", "no"),
    ("null", "007"),
    ("reserve it", "book"),
    ("hello", "greet"),
]


def table(rows, delimiter=",", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows(rows)
    return text.getvalue()


def pairs(examples):
    return list(zip(examples.texts, examples.labels, strict=True))


CLEAN = [("text", "label"), *ROWS]
SAVED = {
    "clean": table(CLEAN),
    "semicolons": table(CLEAN, ";"),
    "tabs": table(CLEAN, "\t"),
    "pipes": table(CLEAN, "|"),
    "excel hint": "sep=;\n" + table(CLEAN, ";"),
    "crlf": table(CLEAN, end="\r\n"),
    "cr": table(CLEAN, end="\r"),
    "no last line end": table(CLEAN).rstrip(),
    **{name: table(CLEAN).encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    "titles": "Our bot, May\n\nExported; by us\n" + table(CLEAN),
    "blank rows": table([row for full in CLEAN for row in ((), ("", " "), full)]),
    "blank columns": table([("", text, "", label, "") for text, label in CLEAN]),
    "other names": table([(" INTENT ", "id", "Utterance"), *((b, 1, a) for a, b in ROWS)]),
    "one known name": table([("sentence", "topic"), *ROWS]),
    "no header": table(ROWS),
    "no header, label first": table([row[::-1] for row in ROWS], "\t"),
    "header again": table(CLEAN[:3]) + "\ufeff" + table(CLEAN[:1] + CLEAN[3:]),
    "padded": table([(f"{text} ", f" {label}") for text, label in CLEAN]),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_alike_however_it_was_saved(write, form):
    assert pairs(read_examples(write("bot.csv", SAVED[form]))) == ROWS


def test_another_script_in_a_legacy_encoding(write):
    rows = [("здравствуйте, как дела", "greet"), ("отмените мой заказ пожалуйста", "cancel")]
    path = write("bot.csv", table([("text", "label"), *rows]).encode("cp1251"))
    assert pairs(read_examples(path, encoding="cp1251")) == rows
    assert "pass encoding" in read_examples(path).notes[0]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("a table at the café", "cp1252"),
        ("send £5 to my mum", "cp1252"),
        ("chcę zarezerwować lot, proszę o połączenie", "cp1250"),
        ("我想订一张去北京的机票", "gb18030"),
        ("أريد إلغاء الحجز من فضلك", "cp1256"),
        ("我想订一张去北京的机票", "utf-16-be"),
    ],
)
@pytest.mark.parametrize("rows_before", [2, 5000])
def test_the_encoding_is_found_however_late_it_shows(write, text, encoding, rows_before):
    rows = [(f"where is my order {n}", "track") for n in range(rows_before)]
    path = write("bot.csv", table([("text", "label"), *rows, (text, "a")]).encode(encoding))
    assert read_examples(path).texts[-1] == text


def test_quoted_line_breaks_keep_the_line_numbers_right(write):
    examples = read_examples(write("bot.tsv", 'text\tlabel\r\n"two\r\nlines"\ta\r\nnext\tb\r\n'))
    assert [(row.text, row.line) for row in examples.rows] == [("two\nlines", 2), ("next", 4)]


@pytest.mark.parametrize(
    "texts",
    [['"open', "plain", "more"], ['"open', "plain", 'a 5"'], ['"hi" she said', 'a "b" c', "d"]],
)
def test_a_stray_quote_swallows_no_row(write, texts):
    path = write("bot.tsv", "text\tlabel\n" + "".join(f"{text}\ta\n" for text in texts))
    examples = read_examples(path)
    assert examples.texts == texts
    assert "stray quote is kept as text on line 2" in " ".join(examples.notes)


def test_skipped_rows_are_counted_and_placed(write):
    path = write("bot.csv", "Title\ntext,label\nhi,greet\n,greet\nbye,\nciao\n")
    assert read_examples(path).notes[1:] == [
        f"Skipped 1 row above the header: {path}:1.",
        f"Skipped 1 row with no text: {path}:4.",
        f"Skipped 2 rows with no label: {path}:5, {path}:6.",
    ]


def test_columns_can_be_chosen_by_name_or_number(write):
    rows = [(1, *row) for row in ROWS]
    named = write("named.csv", table([("Nr", "Frage", "Absicht"), *rows]))
    assert pairs(read_examples(named, text_column="frage", label_column="Absicht")) == ROWS
    assert (
        pairs(read_examples(write("bare.csv", table(rows)), text_column="2", label_column="3"))
        == ROWS
    )


def test_a_choice_between_two_label_columns_is_noted(write):
    examples = read_examples(write("bot.csv", "text,category,intent\nhi,social,greet\n"))
    assert examples.labels == ["greet"]
    assert 'from "intent", not from "category"' in examples.notes[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("text,label\n", "holds no labelled examples"),
        ("text,label\nhi, there,greet\n", r"bot.csv:2: the row has 3 cells"),
        ("text,label,text\na,b,c\n", 'two columns are named "text"'),
        ("a,b,c\nd,e,f\n", "text_column and label_column"),
        (table([("Kysymys", "Aihe"), *ROWS, *ROWS]), "text_column and label_column"),
        ("text,label\n" + "x" * 200_000 + ",a\n", "bot.csv:2: the text has 200,000 characters"),
        ("text,label\né,a\n".encode() + b"\xff,b\n", "bot.csv:3: this is not utf-8 text"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\0", "as UTF-8"),
        ("text,label\nhi\0,a\n", "bot.csv:2: there is a NUL"),
    ],
    ids=range(10),
)
def test_what_is_unclear_is_refused_with_its_cause(write, content, cause):
    with pytest.raises(DataError, match=cause):
        read_examples(write("bot.csv", content))


def test_the_usual_labels_mean_unknown_unless_others_are_named(write):
    labels = ["OOS", "Out_Of_Scope/weather", "nlu_fallback", "no_nodes_detected", "other"]
    path = write("bot.csv", table([("text", "label"), *(("x", label) for label in labels)]))
    usual = read_examples(path)
    assert usual.labels == ["unknown"] * 4 + ["other"]
    assert 'Treated "OOS" as unknown (1 example).' in usual.notes
    assert read_examples(path, unknown_labels=["Other"]).labels == [*labels[:4], "unknown"]


def test_labels_that_differ_in_case_or_spacing_are_reported(write):
    examples = read_examples(write("bot.csv", "text,label\na,Greet\nb,greet\nc,bye\nd,bye \n"))
    assert examples.intents == ["Greet", "bye", "greet"]
    assert '"Greet", "greet" differ only in case or spacing, and stay apart' in examples.notes[1]
    assert '"bye", "bye " differ only in case or spacing, and are read as one' in examples.notes[2]


def test_a_language_is_picked_exactly(write):
    path = write("bot.csv", "text,label,lang\nhi,a,en\nhiya,a,en-GB\nhallo,a,de\n")
    assert read_examples(path, language="en_gb").texts == ["hiya"]
    assert len(read_examples(path)) == 3
    with pytest.raises(DataError, match="one of: de, en, en-GB"):
        read_examples(path, language="fr")


def test_json_lines(write):
    lines = [
        '{"Text": "hi", "intent": 1.10}',
        "",
        '{"text": 7, "label": null}',
        '["a", "b"]',
        '{"text": "x"}',
    ]
    examples = read_examples(write("bot.jsonl", "\n".join(lines)))
    assert pairs(examples) == [("hi", "1.10"), ("7", "unknown"), ("a", "b")]
    assert examples.notes[-1].endswith("bot.jsonl:5.")


CELLS = st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff"), max_size=12)


@given(
    st.lists(CELLS.map(str.strip).filter(bool), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_texts_survive_a_round_trip(write, texts, delimiter, encoding):
    texts = [text.replace("\t", "x") if "\n" in text else text for text in texts]
    saved = table([("text", "label"), *((text, "a") for text in texts)], delimiter, "\r\n")
    assert read_examples(write("bot.csv", saved.encode(encoding))).texts == texts
    lines = (json.dumps({"text": text, "label": "a"}, ensure_ascii=False) for text in texts)
    assert read_examples(write("bot.jsonl", "\n".join(lines).encode(encoding))).texts == texts


def test_an_accent_in_a_label_may_be_one_character_or_two(write):
    rows = "text,label\nlatte,caf\u00e9\nmocha,cafe\u0301\nhi,OK\nho,\uff2f\uff2b\n"
    examples = read_examples(write("bot.csv", rows))
    assert examples.labels[:2] == ["caf\u00e9"] * 2
    assert any("stay apart" in note and "OK" in note for note in examples.notes)
