"""Find the columns of a table, or the keys of a record, by their usual names."""

import re
import unicodedata
from collections.abc import Sequence


def bare(name: str) -> str:
    """Give a name without its letter case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", name.casefold()))


def bare_words(words: str) -> tuple[str, ...]:
    """Give each of some words as `bare` does."""
    return tuple(map(bare, words.split()))


TRANSLATED_TEXT_NAMES = bare_words(
    "texto texte testo tekst текст 文本 テキスト "
    "satz sätze äußerung äußerungen formulierung formulierungen frase frasi énoncé enunciado "
    "wypowiedź cümle kalimat фраза фразы 句子 语料 问法 相似问 発話 발화 문장 "
    "beispiel beispiele ejemplo exemple exemplo esempio esempi voorbeeld voorbeelden przykład "
    "örnek contoh пример примеры 示例 例句 例文 예문 "
    "frage fragen pregunta pergunta domanda domande vraag vragen pytanie soru pertanyaan вопрос "
    "问题 質問 질문 nachricht mensaje mensagem messaggio bericht сообщение 消息"
)
_SAID = ("utterance", "message", "query", "question", "input", "text", "phrase", "sentence", "say")
TEXT_NAMES = (
    *("text", "sentence", "utterance", "query"),
    # A bare "message" is as often the bot's.
    *(who + what for who in ("user", "customer", "sample", "example") for what in _SAID),
    *("message", "example", "phrase", "trainingphrase", "question", "input", "pattern", "utt"),
    *TRANSLATED_TEXT_NAMES,
)
LABEL_NAMES = (
    *("intent", "intentname", "labeltext", "label", "category", "class", "tag"),
    *bare_words(
        "intention absicht intención intenção intento intenzione intentie intencja niyet интент "
        "намерение 意图 意圖 意図 インテント 의도 etiqueta étiquette etichetta метка 标签 ラベル "
        "kategorie categoría catégorie kategoria kategori категория 类别 分类 カテゴリ"
    ),
)
TRUTH_NAMES = (
    *("label", "truelabel", "trueintent", "expected", "expectedintent", "actual", "actualintent"),
    *("gold", "goldlabel", "groundtruth", "truth", "true", "ytrue", "target", "goldintent"),
    *(
        whose + what
        for whose in ("correct", "corrected", "human", "manual", "right")
        for what in ("intent", "label")
    ),
)
"""What people call their own labels where a classifier's stand beside them."""
SPLIT_NAMES = ("split", "partition")
LANGUAGE_NAMES = ("language", "lang", "locale")


def _singulars(name: str) -> set[str]:
    return {name, name.removesuffix("s"), name.removesuffix("es"), re.sub("ies$", "y", name)}


def matching_columns(header: Sequence[str], usual: Sequence[str], chosen: str | None) -> list[int]:
    """List the columns that bear the chosen name or else a usual one, the likeliest first."""
    if chosen is not None:
        exact = [index for index, name in enumerate(header) if name.strip() == chosen]
        loose = bare(chosen) or None
        return exact or [index for index, name in enumerate(header) if bare(name) == loose]
    forms = [_singulars(bare(name)) if len(name) < 40 else set() for name in header]
    present = set[str]().union(*forms)
    found = (name for name in usual if name in present)
    return [index for name in found for index, names in enumerate(forms) if name in names]


def candidate_columns(header: Sequence[str], usual: Sequence[str], chosen: str | None) -> list[int]:
    """List the matching columns of a table, in which one may also be chosen by its number."""
    index = numbered_column(chosen)
    if index is None:
        return matching_columns(header, usual, chosen)
    return [index] if index < len(header) else []


def numbered_column(chosen: str | None) -> int | None:
    """Give the index of a column that the user chose by its number, counted from 1."""
    return int(chosen) - 1 if chosen and re.fullmatch(r"[1-9][0-9]{0,4}", chosen) else None
