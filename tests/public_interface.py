"""List what a user's program can depend on, one fact a line."""

import dataclasses
import inspect
import json
import pkgutil
from collections import ChainMap

import typer
from fastapi.testclient import TestClient

import demur as package
from demur.cli import app
from demur.serving.app import create_app
from demur.serving.options import ServerOptions
from tests.conftest import TRAVEL, demur

DOCUMENTED = {
    "demur": [name for name in package.__all__ if name != "__version__"],
    "demur.calibration": [
        "ReliabilityBins",
        "brier_score",
        "expected_calibration_error",
        "log_loss",
        "maximum_calibration_error",
        "reliability_bins",
    ],
    "demur.checking": ["Checkup", "Finding", "check_examples"],
    "demur.data": ["Example"],
    "demur.encoders": ["load_encoder"],
    "demur.evaluation": ["bootstrap_interval", "risk_coverage", "unknown_separation"],
    "demur.evaluation.plots": [
        "plot_histogram",
        "plot_message_map",
        "plot_reliability",
        "plot_risk_coverage",
        "plot_unknown_scores",
    ],
}


def arguments(name, function):
    for place, argument in enumerate(inspect.signature(function).parameters.values()):
        yield f"argument {name} {argument.name}"
        if argument.kind is argument.POSITIONAL_OR_KEYWORD:
            yield f"argument {name} {argument.name} at {place}"
        if argument.default is not argument.empty:
            is_plain = isinstance(argument.default, str | int | float | tuple | None)
            yield f"argument {name} {argument.name} = {argument.default if is_plain else '...'!r}"


def is_own_mixin(base):
    return base.__module__.startswith("demur") and base.__name__.endswith("Mixin")


def python_names():
    for module, names in DOCUMENTED.items():
        for name in (f"{module}.{name}" for name in names):
            yield f"name {name}"
            value = pkgutil.resolve_name(name)
            if inspect.isfunction(value) or inspect.isfunction(value.__init__):
                yield from arguments(name, value)
            if not inspect.isclass(value):
                continue
            bases = (b.__name__ for b in value.__mro__[1:-1] if not is_own_mixin(b))
            yield from (f"base {name} {base}" for base in bases)
            own = (base for base in value.__mro__ if base.__module__.startswith("demur"))
            for member, content in ChainMap(*map(vars, own)).items():
                if not member.startswith(("_", "set_fit", "set_predict", "set_score")):
                    yield f"name {name}.{member}"
                    if inspect.isfunction(content) or isinstance(content, classmethod):
                        yield from arguments(f"{name}.{member}", getattr(value, member))


def flags(group=None, prefix=""):
    for word, command in (group or typer.main.get_command(app)).commands.items():
        name = prefix + word
        if hasattr(command, "commands"):
            yield from flags(command, f"{name} ")
        for option in command.params:
            for flag in option.opts:
                yield f"flag {name} {flag}"
                if not option.required:
                    yield f"flag {name} {flag} = {option.default}"


def fields(prefix, value):
    """Name each field of some JSON, at any depth."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from fields(f"{prefix}[]", item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"field {prefix}.{key}"
            yield from fields(f"{prefix}.{key}", item)


def results(work, encoder):
    model, test = work / "model", TRAVEL / "test.csv"
    demur("train", TRAVEL / "train.csv", "-o", model, "--encoder", encoder)
    commands = {
        "calibrate": [model, test, "-o", model, "--max-error", "greet=5%"],
        "policy": [model],
        "predict": [model, "cancel my booking", "--explain"],
        "evaluate": [model, test],
        "compare": [model, model, "--data", test],
        "check": [TRAVEL / "train.csv", "--against", TRAVEL / "train.csv", "--encoder", encoder],
    }
    for name, words in commands.items():
        yield from fields(name, json.loads(demur(name, *words, "--json").stdout))
    (work / "log.csv").write_text("text\nhello\n")
    demur("predict", model, "-i", work / "log.csv", "-o", work / "scored.csv")
    header = (work / "scored.csv").read_text(encoding="utf-8-sig").splitlines()[0]
    yield from (f"column predict {name} at {at}" for at, name in enumerate(header.split(",")))

    fitted = package.IntentClassifier.load(model)
    yield from (f"attribute {name}" for name in vars(fitted) if name.endswith("_"))
    yield from fields("summary_", fitted.summary_)
    yield from fields("policy_", dataclasses.asdict(fitted.policy_))

    server = create_app(ServerOptions(str(model)))
    for route in server.routes:
        yield from (f"route {method} {route.path}" for method in route.methods)
    with TestClient(server, base_url="http://127.0.0.1") as client:
        question = {"texts": ["hello"], "allowed": ["greet"], "explain": True}
        yield from fields("/v1/predict", client.post("/v1/predict", json=question).json())
        for path in ("/v1/predict", "/model/parse"):
            yield from fields(path, client.post(path, json={"text": "hello"}).json())
        for path in ("/v1/model", "/health", "/ready"):
            yield from fields(path, client.get(path).json())


def public_interface(work, encoder):
    return {*python_names(), *flags(), *results(work, encoder)}
