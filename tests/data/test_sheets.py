import csv
import io
from itertools import zip_longest

import openpyxl
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demur import DataError, read_examples
from demur.data.sheets.doubts import refuse_doubts
from tests.conftest import TRAVEL, demur
from tests.data.test_tables import pairs, table

with (TRAVEL / "train.csv").open(encoding="utf-8", newline="") as file:
    ROWS = [(text, label) for text, label in list(csv.reader(file))[1:]]
BOT = {label: [text for text, other in ROWS if other == label] for _, label in ROWS}
# Names as people write them, which look no different from messages.
SPOKEN = {label.replace("_", " ").capitalize(): texts for label, texts in BOT.items()}
SMALL_TALK = {label: BOT[label][3 : 12 - n] for n, label in enumerate(("greet", "affirm", "deny"))}


def flat(bot):
    return [(text, label) for label, texts in bot.items() for text in texts]


def grouped(bot):
    return [("" if n else label, t) for label, texts in bot.items() for n, t in enumerate(texts)]


def across(bot):
    return [(label, *texts) for label, texts in bot.items()]


def columns(bot):
    return [list(bot), *zip_longest(*bot.values(), fillvalue="")]


def joined(bot, separator, bullet=""):
    return [(label, separator.join(bullet + t for t in texts)) for label, texts in bot.items()]


def workbook(sheets, hidden=(), merged=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(content := io.BytesIO())
    return content.getvalue()


LAYOUTS = {
    "groups": lambda bot: [("intent", "text"), *grouped(bot)],
    "groups, no header": grouped,
    "groups under headings": lambda bot: [
        ("Intent", "Phrases"),
        *(row for label, texts in bot.items() for row in [(label, ""), *(("", t) for t in texts)]),
    ],
    "groups, replies, total": lambda bot: [
        ("Intent", "Example", "Message"),
        *((label, text, label and f"Here is {label}") for label, text in grouped(bot)),
        ("", "Total", len(flat(bot))),
    ],
    "groups, subtotals": lambda bot: [
        ("Intent", "Text"),
        *(r for k, v in bot.items() for r in [*grouped({k: v}), ("Subtotal", len(v))]),
    ],
    "columns": columns,
    "columns, title, counts": lambda bot: [
        ("Our bot", ""),
        *columns(bot),
        [len(texts) for texts in bot.values()],
    ],
    "columns, numbered": lambda bot: [(n or "#", *row) for n, row in enumerate(columns(bot))],
    "columns, captions, remarks": lambda bot: [
        (f"Example {n}" if n else "Intent", *row, "checked" if n else "Remarks")
        for n, row in enumerate(columns(bot))
    ],
    "across": lambda bot: [("Intent", "Examples"), *across(bot)],
    "across, no header": across,
    "across, other words": lambda bot: [("Absicht", "Beispiele"), *across(bot)],
    "across, numbered": lambda bot: [
        ("Intents",),
        ("Intent", "Message", *(f"Utterance {n}" for n in range(1, 17))),
        *((label, "Sure", *texts) for label, texts in bot.items()),
    ],
    "across, variations": lambda bot: [
        ("Intent", "Question", *(f"Variation_{n}" for n in range(1, 16))),
        *across(bot),
    ],
    "lines": lambda bot: [("Intent", "Training phrases"), *joined(bot, "\n")],
    "lines, no header": lambda bot: joined(bot, "\n\n"),
    "lines, bullets, replies": lambda bot: [
        ("Intent", "Examples", "Message"),
        *((*row, f"Here is {row[0]}") for row in joined(bot, "\n", "- ")),
    ],
    "lines, bars": lambda bot: [("Intent", "Examples"), *joined(bot, " | ")],
    "lines, slashes": lambda bot: [("Intent", "Examples"), *joined(bot, " / ")],
    "lines, lists": lambda bot: [("tag", "patterns"), *((k, repr(v)) for k, v in bot.items())],
    "lines, Chinese": lambda bot: [
        ("意图", "相似问", "答案"),
        *((*row, f"好的 {row[0]}") for row in joined(bot, "；")),
    ],
    "groups, German": lambda bot: [
        ("Nr.", "Thema", "Kundenfrage", "Antwort"),
        *((n, label, text, label and "Gern") for n, (label, text) in enumerate(grouped(bot))),
    ],
    "across, Spanish replies": lambda bot: [
        ("Asunto", "Respuesta", *(f"Forma {n}" for n in range(1, 17))),
        *((label, f"Claro, te ayudo con {label}", *texts) for label, texts in bot.items()),
    ],
    "ditto marks": lambda bot: [("intent", "text"), *((k or '"', t) for k, t in grouped(bot))],
    "the texts' own heading": lambda bot: [
        ("Topic", "Ways people ask", "Message", "Owner"),
        *((label, text, f"Here is {label}", "Ann") for text, label in flat(bot)),
    ],
    "columns, counts in words": lambda bot: [
        *columns(bot),
        [f"{len(texts)} Sätze" for texts in bot.values()],
    ],
    "a pivot table's totals": lambda bot: [
        ("text", "label"),
        *(r for k, v in bot.items() for r in [*flat({k: v}), (len(v), f"{k} Total")]),
    ],
    "total, with a unit": lambda bot: [
        ("Satz", "Absicht"),
        *flat(bot),
        (f"{len(flat(bot))} Sätze", "Gesamtzahl:"),
    ],
    "replies": lambda bot: [
        ("What people type", "Intent", "Message"),
        *((text, label, f"Here is {label}") for text, label in flat(bot)),
    ],
    "replies in turn": lambda bot: [
        ("Question", "Intent", "Message"),
        *((text, label, f"{label} {n % 2}") for n, (text, label) in enumerate(flat(bot))),
    ],
    "total": lambda bot: [("text", "label"), *flat(bot), (), ("Grand total:", len(flat(bot)))],
    "total, label first": lambda bot: [("text", "label"), *flat(bot), (len(flat(bot)), "TOTAL")],
    "total, other words": lambda bot: [("text", "label"), *flat(bot), ("Razem", len(flat(bot)))],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_reads_like_the_clean_file_and_says_how(write, layout):
    for bot, name in ((BOT, "a.csv"), (SPOKEN, "b.csv"), (SMALL_TALK, "c.xlsx")):
        rows = LAYOUTS[layout](bot)
        examples = read_examples(
            write(name, workbook({"S": rows}) if "xlsx" in name else table(rows))
        )
        assert pairs(examples) == flat(bot)
        assert len(examples.notes) > 1
        refuse_doubts(examples)


COUNTS = [("Intent", "Examples"), *((k, len(v)) for k, v in BOT.items()), ("Total", len(ROWS))]
CLEAN = [("text", "intent"), *flat(BOT)]
NOTES = [("Ask before you edit",), ("One example a row",)]
WORKBOOKS = {
    "lists": {k: [("text",), *((t,) for t in v)] for k, v in BOT.items()},
    "bare lists": {"Read me": NOTES} | {k: [(t,) for t in v] for k, v in BOT.items()},
    "titled lists": {k: [(f"Beispiele: {k}",), *((t,) for t in v)] for k, v in BOT.items()},
    "lists in Spanish": {"Instrucciones": NOTES, "Cuentas": [("Asunto", "N"), *COUNTS[1:]]}
    | {k: [("Frases",), *((t,) for t in v)] for k, v in BOT.items()},
    "lists with more": {"Counts": COUNTS}
    | {
        k: [("No", "Utterance", "Response"), *((n, t, k) for n, t in enumerate(v)), ("", "Total")]
        for k, v in BOT.items()
    },
    "overview": {"All": [("Intent", "Example"), *((k, v[0]) for k, v in BOT.items())]}
    | {k: [(t,) for t in v] for k, v in BOT.items()},
    "counts": {"Summary": COUNTS, "Bot": CLEAN, "Notes": NOTES},
    "counts and columns": {"Summary": COUNTS, "Bot": columns(BOT), "Help": NOTES},
    "replies": {"Bot": CLEAN, "Replies": [("Intent", "Message"), *((k, "Sure") for k in BOT)]},
    "hidden": {"Bot": CLEAN, "Old": [("text", "intent"), ("hi", "stale")]},
    "topics": {"Sales": CLEAN[:81], "Test drives": CLEAN[:1] + CLEAN[81:]},
}


@pytest.mark.parametrize("kind", WORKBOOKS)
def test_a_workbook_gives_its_examples_and_names_what_it_leaves(write, kind):
    examples = read_examples(write("bot.xlsx", workbook(WORKBOOKS[kind], hidden=["Old"])))
    assert pairs(examples) == flat(BOT)
    refuse_doubts(examples)
    for title in set(WORKBOOKS[kind]) - {*BOT, "Bot", "Sales", "Test drives"}:
        assert f"{title} ({len(WORKBOOKS[kind][title])} rows)" in " ".join(examples.notes)


def test_merged_labels_hold_for_their_own_rows_alone(write):
    rows = [("Bot", ""), ("intent", "text"), ("a", "x"), ("", "y"), ("", "open"), ("a", "z")]
    path = write("bot.xlsx", workbook({"S": rows}, merged=["A1:B1", "A3:A4"]))
    assert pairs(read_examples(path)) == [("x", "a"), ("y", "a"), ("z", "a")]


def test_a_file_for_each_intent_is_read_when_asked(write, tmp_path):
    for n, (label, texts) in enumerate(sorted(BOT.items())):
        write(f"bot/{label}.csv", "\n".join(["Examples"] * (n % 2) + texts))
    with pytest.raises(DataError, match=r"layout.*sheets"):
        read_examples(tmp_path / "bot" / "baggage_allowance.csv")
    assert sorted(pairs(read_examples(tmp_path / "bot", layout="sheets"))) == sorted(ROWS)


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        (("intent", "text"), [("" if n % 2 else b, a) for n, (a, b) in enumerate(ROWS)]),
        (("intent", "text"), [*grouped(BOT), *grouped({"greet": ["yo", "hiya"]})]),
        (("intent", "text", "timestamp"), [(*row, "9:00") for row in grouped(BOT)]),
    ],
    ids=["every other row", "a label twice", "a log's column"],
)
def test_groups_or_a_half_labelled_log_is_the_users_choice(write, header, rows):
    path = write("bot.csv", table([header, *rows]))
    with pytest.raises(DataError, match=r"layout.*groups.*layout.*rows"):
        read_examples(path)
    assert pairs(read_examples(path, layout="rows")) == [(r[1], r[0]) for r in rows if r[0]]
    assert len(read_examples(path, layout="groups")) == len(rows)


def test_a_grid_that_reads_both_ways_is_the_users_choice(write):
    long = [[f"message {row} that is about {n}" for n in "abc"] for row in "xyz"]
    rows = [
        ("stop", "help", "menu", "back"),
        *((a, *b) for a, b in zip(("quit", "exit", "halt"), long, strict=True)),
    ]
    path = write("bot.csv", table(rows))
    with pytest.raises(DataError, match=r"layout.*columns.*layout.*across"):
        read_examples(path)
    assert read_examples(path, layout="columns").intents == ["back", "help", "menu", "stop"]
    assert read_examples(path, layout="across").intents == ["exit", "halt", "quit", "stop"]
    with pytest.raises(DataError, match="no layout 'wide'"):
        read_examples(path, layout="wide")


MIXED = ROWS[::7] + ROWS[1::7] + ROWS[2::7]
UNCHANGED = {
    "letters": [(f"Hello,\n{text}\nBye", label) for text, label in ROWS],
    "a few unlabelled": [
        (text, label if n % 9 < 8 else "") for n, (text, label) in enumerate(ROWS)
    ],
    "the start labelled": [(t, label if n < 80 else "") for n, (t, label) in enumerate(MIXED)],
    "numbered intents": [("total", "1"), ("my sum", "1"), ("hi", "2"), ("yo", "2"), ("sum", "2")],
    "numbers as messages": [("2", "count"), ("hi", "greet"), ("total", "bill"), ("3", "count")],
    "one example each": [(texts[0], label) for label, texts in SPOKEN.items()],
}


@pytest.mark.parametrize("kind", UNCHANGED)
def test_a_plain_table_is_taken_for_no_other_layout(write, kind):
    rows = UNCHANGED[kind]
    for saved in (
        [("text", "label"), *rows],
        [
            ("id", "label", "text", "", "Notes"),
            *((n, b, a, "ok" * (n % 2), f"seen by {n}") for n, (a, b) in enumerate(rows)),
        ],
    ):
        examples = read_examples(write("bot.csv", table(saved)))
        assert pairs(examples) == [row for row in rows if row[1]]
        refuse_doubts(examples)


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        ([(t, label if n % 5 > 2 else "") for n, (t, label) in enumerate(MIXED)], "rows lack"),
        ([(f"Here is {label}", label) for _, label in ROWS], "the same text"),
        ([(", ".join(texts), label) for label, texts in BOT.items()], "one example an intent"),
        ([(label, text) for text, label in ROWS], "one example an intent"),
    ],
    ids=["most dropped", "replies alone", "commas", "swapped"],
)
def test_nonsense_is_not_learned_unless_it_is_meant(write, rows, fault):
    path = write("bot.csv", table([("text", "label"), *rows]))
    with pytest.raises(DataError, match=f"bot.csv is probably misread: .*{fault}"):
        refuse_doubts(read_examples(path))
    refuse_doubts(read_examples(path, layout="rows"))


def test_train_saves_nothing_from_nonsense_until_the_layout_is_named(write, tiny_encoder, tmp_path):
    rows = [(t, label if n % 2 else "") for n, (t, label) in enumerate(flat(SMALL_TALK))]
    folder = write("bot/log.csv", table([("text", "label"), *rows])).parent
    train = ("train", folder, "-o", tmp_path / "model", "--encoder", tiny_encoder)
    assert "Nothing was trained" in demur(*train, status=2).stderr
    assert not (tmp_path / "model").exists()
    assert "3 intents from 12 examples" in demur(*train, "--layout", "rows").stdout


def test_commas_part_a_cells_examples_only_when_asked(write):
    bot = {"greet": ["hi", "hello there"], "bye": ["bye", "see you"]}
    path = write("bot.csv", table([("intent", "examples"), *joined(bot, ", ")]))
    assert len(read_examples(path)) == 2
    assert pairs(read_examples(path, layout="lines")) == flat(bot)


def test_intents_may_be_named_like_columns(write):
    bot = dict(zip(("question", "class", "bye"), BOT.values(), strict=False))
    assert pairs(read_examples(write("bot.csv", table(columns(bot))))) == flat(bot)


def test_questions_and_answers_are_not_two_intents(write):
    rows = [("Question", "Answer"), *((text, f"We know about {text} now") for text, _ in ROWS)]
    with pytest.raises(DataError, match="one example an intent"):
        refuse_doubts(read_examples(write("faq.csv", table(rows))))


def test_the_published_layouts(public_data):
    sizes = {"column-per-intent-two.csv": 32, "examples-across.csv": 80}
    for path in (public_data / "sheets").glob("*.*"):
        examples = read_examples(path)
        if "header-like" in path.name:
            assert examples.intents == ["bye", "class", "complaint", "greeting", "question"]
        else:
            assert set(pairs(examples)) <= set(ROWS)
            assert len(examples) == sizes.get(path.name, len(ROWS))


def test_a_data_frame_reads_like_its_file():
    frame = pandas.DataFrame(flat(BOT), columns=["Sentence", "Intent"])
    for shaped in (
        frame.astype({"Intent": "category"}),
        frame.set_index("Intent"),
        frame.groupby("Intent", sort=False).agg(list),
        pandas.DataFrame(flat(BOT)),
        pandas.DataFrame({label: pandas.Series(texts) for label, texts in BOT.items()}),
        pandas.read_csv(io.StringIO(table([("Intent", "Examples", *[""] * 15), *across(BOT)]))),
    ):
        assert pairs(read_examples(shaped)) == flat(BOT)
    gaps = pandas.DataFrame({"text": ["a", pandas.NA, "c"], "label": [1, 2, None]})
    assert pairs(read_examples(gaps)) == [("a", "1")]


WORDS = [
    "",
    "",
    "text",
    "intent",
    "Example 1",
    "Example 2",
    "Total",
    "7",
    "a_b",
    "hi there",
    "a\nb",
]


@settings(max_examples=100)
@given(
    st.lists(st.lists(st.sampled_from(WORDS), max_size=5), max_size=7),
    st.sampled_from([None, None, None, "groups", "across", "lines", "columns", "sheets"]),
)
def test_any_grid_is_read_or_refused(write, rows, layout):
    try:
        texts = read_examples(write("any.csv", table([("", ""), *rows])), layout=layout).texts
    except DataError as error:
        texts = error
    assert "any.csv" in str(texts) if isinstance(texts, DataError) else all(texts)
