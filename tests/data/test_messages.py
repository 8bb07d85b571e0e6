import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur import DataError
from demur.data.messages import read_messages
from demur.data.writing import spreadsheet_cell
from tests.data.test_sheets import workbook


def texts(name, content, **options):
    stream = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    return [message.text for message in read_messages(stream, name, [], **options)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "hé, you\r\n\r\nNA"),
        ("a.txt", "hé, you\n\nNA\n".encode("utf-16")),
        ("a.csv", "text\nhé, you\n\nNA\n"),
        ("a.csv", 'Log\n\nid,Query\n1,"hé, you"\n\n2,\n3,NA\n'.encode("cp1252")),
        ("a.csv", '"hé, you"\n""\nNA\n'),
        ("a.tsv", "text\tid\nhé, you\t1\n\t2\nNA\n"),
        ("a.jsonl", '{"text": "hé, you"}\n\n{"text": null}\n"NA"\n'),
        ("a.json", '{"text": "hé, you", "tags": ["a"]}\n{"text": ""}\n"NA"'),
        ("a.json", '["hé, you", "", "NA"]'),
        ("a.json", '["hé, you", "", "NA"]'.encode("utf-16")),
        ("a.json", '\r\n[\r\n {"Query": "hé, you"},\r\n {"text": null},\r\n "NA"\r\n]\r\n'),
        ("a.jsonl", '[{"text": "hé, you"},\n{"text": ""},\n{"text": "NA"}]'),
        ("a.json", '{"total": 3, "log": ["hé, you", "", "NA"]}'),
        ("a.json", '{\n"tags": [],\n"messages": [{"text": "hé, you"}, {"text": ""}, "NA"]\n}'),
        ("a.json", '{"id": [1, 2, 3], "text": ["hé, you", "", "NA"]}'),
        ("a.json", '{"id": {"0": 1, "1": 2, "2": 3}, "text": {"0":"hé, you", "1":null, "2":"NA"}}'),
        ("-", '[\n"hé, you",\n"",\n"NA"\n]'),
        ("-", '[{"text": "hé, you"}, {"text": ""}, {"text": "NA"}]'),
        ("-", '{"text": "hé, you"}\n{"text": ""}\n{"text": "NA"}'),
        ("-", 'id,text\n1,"hé, you"\n2,\n3,NA\n'),
        ("-", "hé, you\n\nNA\n"),
    ],
)
def test_each_record_is_one_message(name, content):
    assert texts(name, content) == ["hé, you", "", "NA"]


@pytest.mark.parametrize("empty", ["", "   ", ",,", " , ,", '"","",""', ",,,,"])
def test_an_empty_row_of_a_wider_table_is_no_record(empty):
    content = f"id,text,channel\n1,hi,web\n{empty}\n2,,app\n{empty}\n"
    assert texts("a.csv", content) == ["hi", ""]


def test_a_first_message_is_not_taken_for_a_header():
    assert texts("-", "message\nhello\n") == ["message", "hello"]
    assert texts("a.txt", "id,text\n") == ["id,text"]
    assert texts("-", "[10:30] hello\n") == ["[10:30] hello"]


def test_a_json_document_keeps_its_columns_and_places_a_bad_record():
    def read(content):
        return list(read_messages(io.BytesIO(content), "a.json", []))

    good, bad, last = read(b'[{"id": 1, "text": "hi"}, {"id": 2}, "bye"]')
    assert (good.record, bad.record, last.text) == ({"id": 1, "text": "hi"}, {"id": 2}, "bye")
    assert bad.error.startswith("a.json, record 2: expected a record")
    assert read(b'{"id": [1], "text": ["hi"]}') == read(b'{\n"id": 1, "text": "hi"}') == [good]
    assert read(b"[]") == []


def test_a_json_document_may_be_longer_than_a_line():
    assert len(texts("a.json", json.dumps(["hello " * 10_000] * 200))) == 200


def test_a_workbooks_log_is_its_first_sheet_with_a_heading_for_texts():
    sheets = {"About": [("March",)], "Log": [("id", "Message"), (1, "hé, you"), (2, 12)]}
    assert texts("a.xlsx", workbook(sheets)) == ["hé, you", "12"]


def test_the_text_column_can_be_chosen():
    assert texts("a.csv", "id,body\n1,hi\n", text_column="body") == ["hi"]
    assert texts("a.csv", "1,hi\n2,ho\n", text_column="2") == ["hi", "ho"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,text\n1,hi,there\n", "a.csv:2: the row has 3 cells"),
        ("a.jsonl", '{"body": "hi"}', "a.jsonl:1: expected a record such as"),
        ("a.jsonl", '{"text": ["hi"]}', "the text is a list"),
        ("a.jsonl", "[" * 100_000, "nested too deeply"),
        ("a.txt", "hi\n" + "x" * 100_001, "a.txt:2: the text has 100,001 characters"),
        ("a.txt", "hi\n" + "x" * 25_000_000, "a.txt:2: the line is over"),
        ("a.txt", b"hi\na\0b", "a.txt:2: there is a NUL"),
        ("a.csv", b'id,text\n1,"two\nli\xffnes"', "a.csv:3: this is not utf-8"),
        ("a.jsonl", '{"text": "hi", "a": ' + "[" * 200 + "]" * 200 + "}", "nested too deeply"),
        ("a.jsonl", '{"text": "cut of', "a.jsonl:1: not valid JSON"),
    ],
    ids=range(10),
)
def test_a_bad_record_is_placed_and_harms_no_other(name, content, cause):
    ending = {"a.csv": b"9,fine", "a.jsonl": b'"fine"', "a.txt": b"fine"}[name]
    written = content if isinstance(content, bytes) else content.encode()
    stream = io.BytesIO(written.removesuffix(b"\n") + b"\n" + ending)
    *others, bad, last = read_messages(stream, name, [], encoding="utf-8")
    assert cause in bad.error
    assert [message.error for message in (*others, last)] == [None] * (len(others) + 1)
    assert last.text == "fine"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,body\n1,hi\n", "a.csv:1: cannot tell the text"),
        ("a.json", '[\n"hi",\n"cut of', "a.json:3: not valid JSON"),
        ("a.json", b'[\n"hi",\n"b\xffd"]', "a.json:3: this is not utf-8"),
        ("a.json", '{\n"greet": ["hi"], "bye": ["bye"]}', "cannot tell the messages"),
    ],
)
def test_a_file_of_another_layout_is_refused(name, content, cause):
    with pytest.raises(DataError, match=cause):
        texts(name, content, encoding="utf-8")


@given(st.lists(st.binary(max_size=12).filter(lambda line: not {*line} & {*b"\r\n"})))
def test_any_bytes_give_a_message_a_line(lines):
    stream = io.BytesIO(b"".join(line + b"\n" for line in lines))
    assert len(list(read_messages(stream, "a.txt", [], encoding="utf-8"))) == len(lines)


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\n\ufeff"))))
def test_any_lines_come_back(lines):
    assert texts("a.txt", "".join(f"{line}\n" for line in lines)) == lines


@pytest.mark.parametrize("text", ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", " =1"])
def test_a_formula_is_written_as_text(text):
    assert spreadsheet_cell(text) == f"'{text}"
