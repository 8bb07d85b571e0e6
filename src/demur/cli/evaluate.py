"""`demur evaluate`."""

from typing import TYPE_CHECKING

from demur.cli import options
from demur.cli.terminal import intent_name, note, percent, progress_bar, say, say_table
from demur.text.phrasing import count, listing, quote

if TYPE_CHECKING:
    from demur.evaluation.assessment import Assessment

_FIGURE_NAMES = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "f1_known": "F1 of the known intents",
    "f1_unknown": "F1 of unknown",
    "in_scope_accuracy": "Accuracy on known messages",
    "unknown_recall": "Unknown messages caught",
    "auroc": "AUROC, known against unknown",
    "ece": "Calibration error (ECE)",
}


def evaluate(
    model: options.ModelFolder,
    data: options.Data,
    as_json: options.AsJson = False,
    unknown_labels: options.UnknownLabels = None,
    language: options.Language = None,
    format: options.Format = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    encoding: options.Encoding = None,
    split: options.Split = None,
) -> None:
    """Measure a model on labelled messages."""
    from demur.data.labels import label_key
    from demur.data.writing import json_line
    from demur.evaluation.assessment import assess
    from demur.storage import load_model

    loaded = load_model(model)
    intents = [str(intent) for intent in loaded.intents]
    read = options.reader(unknown_labels, language, format, text_column, label_column, encoding)
    examples = read(
        data, known_labels=() if unknown_labels else intents, split=split, purpose="test"
    )
    labels = [None if row.is_unknown else row.label for row in examples.rows]
    with progress_bar() as progress:
        assessment = assess(loaded, examples.texts, labels, progress)
    if unseen := assessment.unseen_labels:
        names = listing((f"{label} ({rows:,})" for label, rows in unseen.items()), most=20)
        note(f"The model never learned {count(len(unseen), 'label')}, counted as unknown: {names}.")
        learned = {label_key(intent): intent for intent in intents}
        for label in unseen:
            if twin := learned.get(label_key(label)):
                note(f"Did you mean {quote(twin)} for {quote(label)}?")
    if as_json:
        print(json_line(assessment.to_dict(), indent=2))
    else:
        _say_assessment(assessment)


def _say_assessment(assessment: "Assessment") -> None:
    heading = f"{count(assessment.examples, 'message')}, {assessment.unknown_examples:,} unknown"
    figures = [(name, getattr(assessment.figures, key)) for key, name in _FIGURE_NAMES.items()]
    if assessment.ece_before_scaling is not None:
        figures.append(("  before temperature scaling", assessment.ece_before_scaling))
    figures += [
        ("Answered", assessment.actions["answer"]),
        ("  of which wrong", assessment.answer_error),
        ("Asked to clarify", assessment.actions["clarify"]),
        ("Fell back", assessment.actions["fallback"]),
    ]
    say_table((heading, ""), [(name, percent(share)) for name, share in figures])
    say()
    rows = []
    for row in assessment.per_intent:
        shares = (row.precision, row.recall, row.f1, row.inside_boundary)
        rows.append((intent_name(row.intent), *map(percent, shares), row.support))
    say_table(("Intent", "Precision", "Recall", "F1", "Inside boundary", "Messages"), rows)
