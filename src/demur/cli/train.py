"""`demur train`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from demur.cli import options
from demur.cli.terminal import intent_name, note, percent, progress_bar, say, say_table
from demur.settings import DEFAULT_ENCODER, DEFAULT_METHOD, DEFAULT_UNKNOWN_RATE, METHODS, Settings
from demur.text.phrasing import count


def train(
    data: options.Data,
    output: Annotated[Path, Option("-o", "--output", metavar="MODEL", help="The model's folder.")],
    encoder: options.EncoderName = DEFAULT_ENCODER,
    method: Annotated[str, Option(metavar="NAME", help=", ".join(METHODS))] = DEFAULT_METHOD,
    unknown_rate: options.UnknownRate = DEFAULT_UNKNOWN_RATE,
    seed: Annotated[int, Option(metavar="N", help="The seed of all random choices.")] = 0,
    unknown_labels: options.UnknownLabels = None,
    language: options.Language = None,
    format: options.Format = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    encoding: options.Encoding = None,
    split: options.Split = None,
) -> None:
    """Train a model on example messages and their intents."""
    from demur import training
    from demur.data import read_examples
    from demur.encoders import load_encoder
    from demur.storage import check_destination, save_model

    settings = Settings(method, unknown_rate, seed)
    check_destination(output)
    examples = read_examples(
        data,
        format=format,
        text_column=text_column,
        label_column=label_column,
        unknown_labels=unknown_labels,
        language=language,
        encoding=encoding,
        split=split,
    )
    note(*examples.notes)
    loaded = load_encoder(encoder)
    with progress_bar() as progress:
        model = training.train(
            examples.texts,
            examples.labels,
            examples.unknown_label,
            loaded,
            settings,
            progress,
            place_of=lambda row: examples.rows[row].place,
        )
    save_model(model, output)
    _say_summary(model.summary, len(model.intents))
    say(f"Saved the model to {output}")


def _say_summary(summary: dict[str, Any], intents: int) -> None:
    unknown = f", {summary['unknown_examples']:,} of them unknown" * bool(
        summary["unknown_examples"]
    )
    say(
        f"Learned {count(intents, 'intent')} from {count(summary['examples'], 'example')}{unknown}."
    )
    if not summary["held_out"]:
        say("No intent has a second example to hold out, so the accuracy is not measured.")
        return
    say(
        f"Out-of-fold accuracy {percent(summary['accuracy'])}, ECE {percent(summary['ece'])}, in "
        f"telling the intents apart on {count(summary['held_out'], 'held-out example')}."
    )
    if summary["weakest"]:
        say()
        rows = [
            (
                row["intent"],
                intent_name(row["mistaken_for"]),
                row["examples"],
                percent(row["recall"]),
            )
            for row in summary["weakest"]
        ]
        say_table(("Weakest intents", "Mistaken for", "Examples", "Right"), rows, names=2)
        say()
