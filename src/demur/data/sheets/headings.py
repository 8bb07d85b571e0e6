"""What a heading says that its column holds, in English and some other languages."""

import re
from collections.abc import Sequence

from demur.data.columns import (
    LABEL_NAMES,
    LANGUAGE_NAMES,
    SPLIT_NAMES,
    TEXT_NAMES,
    TRANSLATED_TEXT_NAMES,
    bare,
    bare_words,
)
from demur.data.sheets.cells import mostly

TOPIC_NAMES = bare_words(
    "topic theme thema themen anliegen tema sujet onderwerp temat тема 主题 konu"
)
"""What a table's labels may be called. In a log these are as often something else."""
COUNT_NAMES = bare_words(
    "count anzahl gesamtzahl cantidad quantidade quantité aantal liczba количество 数量 件数"
)
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])")
_TRANSLATED_REPLIES = bare_words(
    "antwort antworten respuesta réponse resposta risposta risposte antwoord odpowiedź cevap yanıt "
    "jawaban ответ ответы 答案 回答 回复 応答 답변"
)
_REPLY_WORDS = {
    *("answer", "response", "reply", "replies", "bot", "assistant", "output"),
    *_TRANSLATED_REPLIES,
}
_ASIDE_WORDS = {
    *("id", "no", "nr", "number", "date", "time", "timestamp", "note", "comment", "remark"),
    *("description", "status", "source", "author", "owner", "reviewer", "channel", "count"),
    *("entity", "entities", "slot", "translation", "english", "en", "session", "conversation"),
    *bare_words(
        "beschreibung descripción descrição descrizione omschrijving opis описание 描述 説明 "
        "kommentar bemerkung notiz notizen comentario commentaire remarque nota observação "
        "observações commento opmerking uwagi комментарий примечание 备注 備考 序号 编号"
    ),
}
_COLUMN_WORDS = {
    *(*TEXT_NAMES, *LABEL_NAMES, *SPLIT_NAMES, *LANGUAGE_NAMES, *_REPLY_WORDS, *_ASIDE_WORDS),
    *(*TOPIC_NAMES, "user", "customer", "name", "title", "subject", "body", "prompt", "request"),
    *("say", "agent", "training", "sample"),
}
_LONGEST = 40


def _has_word(heading: str, words: set[str]) -> bool:
    found = map(bare, _WORD.findall(heading)) if len(heading) < _LONGEST else ()
    return any(word in words or word.removesuffix("s") in words for word in found)


def _has_compound(heading: str, parts: tuple[str, ...]) -> bool:
    """German and Chinese write "customer question" as one word."""
    return len(heading) < _LONGEST and bare(heading).endswith(parts)


def names_texts(heading: str) -> bool:
    """Say whether a heading has a word for what users write, as "Caller's question" has."""
    is_named = _has_word(heading, {*TEXT_NAMES, "user", "customer"})
    is_named = is_named or _has_compound(heading, TRANSLATED_TEXT_NAMES)
    return is_named and not names_replies(heading)


def names_replies(heading: str) -> bool:
    """Say whether a heading stands over what the bot says."""
    return _has_word(heading, _REPLY_WORDS) or _has_compound(heading, _TRANSLATED_REPLIES)


def names_an_aside(heading: str) -> bool:
    """Say whether a heading stands over neither examples nor labels, as "Notes" does."""
    return names_replies(heading) or _has_word(heading, _ASIDE_WORDS)


def is_usual_header(cells: Sequence[str]) -> bool:
    """Say whether at least half of a row are names that the columns of any table have."""

    def is_usual(cell: str) -> bool:
        # "user_text" heads a column, and "flight_status" is an intent.
        words = _WORD.findall(cell[:80])
        return 2 * sum(_has_word(word, _COLUMN_WORDS) for word in words) > len(words)

    return not mostly(lambda cell: not is_usual(cell), cells)
