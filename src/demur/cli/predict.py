"""`demur predict`."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from demur.cli import budgets, options
from demur.cli.terminal import note, progress_bar, say
from demur.errors import DemurError
from demur.progress import Progress
from demur.text.phrasing import count, intent_name

if TYPE_CHECKING:
    from demur.batch import Result
    from demur.policy import Decision

_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".parquet", ".zip", ".gz")


def predict(
    model: options.ModelFolder,
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...", help="Messages.")] = None,
    input: Annotated[
        Path | None,
        Option("-i", "--input", metavar="FILE|-", help="Plain text, CSV, TSV or JSON Lines."),
    ] = None,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE", help="Write .csv, .tsv, .jsonl or .json."),
    ] = None,
    as_json: options.AsJson = False,
    allow: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="The intents that the dialogue allows now. Repeatable."),
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Show the nearest examples.")] = False,
    max_errors: budgets.MaxErrors = None,
    format: options.Format = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
) -> None:
    """Classify messages: arguments, a file, standard input, or what you type at a prompt."""
    from demur import batch
    from demur.assurance import describe_policy
    from demur.data.messages import Message, read_messages
    from demur.data.writing import json_line

    if texts and input:
        raise DemurError("Give messages or --input, not both.")
    for path in (input, output):
        if path and path.suffix.lower() in _OTHER_FORMATS:
            raise DemurError(f"{path}: predict takes plain text, CSV, TSV and JSON Lines only.")
    loaded = budgets.load_with_budget(model, max_errors)
    allowed = loaded.allowing(_split_names(allow, loaded.intents) if allow else None)
    if explain:
        loaded.require_examples()
    if max_errors:
        note(*describe_policy(loaded))
    with ExitStack() as stack:
        notes: list[str] = []
        stack.callback(lambda: note(*notes))
        if texts:
            batches = batch.full_batches(map(Message.plain, texts))
        elif input is None and sys.stdin.isatty():
            batches = ([Message.plain(text)] for text in _prompt())
        elif input is None or str(input) == "-":
            # Unbuffered, since a thread that waits in sys.stdin's buffer would block the exit.
            stream = open(sys.stdin.fileno(), "rb", 0, closefd=False)  # noqa: SIM115
            messages = read_messages(stream, "standard input", notes, format, text_column, encoding)
            batches = batch.ready_batches(messages)
        else:
            file = stack.enter_context(input.open("rb"))
            messages = read_messages(file, str(input), notes, format, text_column, encoding)
            batches = batch.full_batches(messages)
        results = batch.decide_batches(loaded, batches, allowed, explain)
        if output and str(output) != "-":
            with progress_bar() as progress:
                batch.save_results(_counted(results, progress, output, notes), output, as_json)
        else:
            for _, decision in results:
                say(json_line(decision.to_dict()) if as_json else _describe(decision))
                for example in () if as_json else decision.examples or ():
                    intent = intent_name(example.intent)
                    say(f"    {example.similarity:.2f}  {intent:<26}  {example.text}")


def _split_names(values: list[str], intents: Iterable[object]) -> list[str]:
    """Split at commas, unless they are part of an intent's name."""
    known = set(map(str, intents))
    parts = ([value] if value in known else map(str.strip, value.split(",")) for value in values)
    return [name for names in parts for name in names if name]


def _prompt() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401  Importing it gives input() editing and history.
    note("Type a message and press Enter. Ctrl-D or Ctrl-C ends.")
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            if not sys.stdout.isatty():
                print("> ", end="", file=sys.stderr, flush=True)
            yield input("> " if sys.stdout.isatty() else "")
    note("")


def _counted(
    results: Iterable["Result"], progress: Progress, output: Path, notes: list[str]
) -> Iterator["Result"]:
    done = 0
    for done, result in enumerate(results, 1):
        progress("Predicting", done, 0)
        yield result
    notes.append(f"Wrote {count(done, 'result')} to {output}")


def _describe(decision: "Decision") -> str:
    outcome = f"{intent_name(decision.intent)} {decision.confidence:.2f}"
    if decision.action == "clarify":
        offered = (entry for entry in decision.ranking if entry.intent in decision.options)
        outcome = " or ".join(f"{entry.intent} {entry.probability:.2f}" for entry in offered)
    return f"{decision.action:<8}  {outcome:<26}  {decision.text}".rstrip()
