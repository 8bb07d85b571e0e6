"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ModelFolder = Annotated[Path, Argument(metavar="MODEL", help="A folder that `demur train` wrote.")]
Data = Annotated[
    list[Path], Argument(metavar="DATA...", help="Files, folders or zips of labelled messages.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]

Format = Annotated[str | None, Option(metavar="NAME", help="The format, if it is not detected.")]
TextColumn = Annotated[
    str | None, Option(metavar="NAME", help="The column of messages, by name or number from 1.")
]
LabelColumn = Annotated[
    str | None, Option(metavar="NAME", help="The column of intents, by name or number from 1.")
]
UnknownLabels = Annotated[
    list[str] | None,
    Option(
        "--unknown-label",
        metavar="NAME",
        help="A label that means unknown, in place of out_of_scope, oos and the like. Repeatable.",
    ),
]
Language = Annotated[
    str | None, Option(metavar="CODE", help="The language to read, where the data has several.")
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The encoding of text files, if it is not detected.")
]
Split = Annotated[
    str | None,
    Option(metavar="NAME", help="Where the data has splits, read train, dev, test or all."),
]

EncoderName = Annotated[
    str, Option(metavar="NAME|DIR", help="A Hugging Face model, or a folder with an ONNX file.")
]
UnknownRate = Annotated[
    float, Option(metavar="R", help="The share of messages expected to fit no intent.")
]
