import io
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from demur import IntentClassifier, read_examples
from demur.cli import main
from tests.tiny_encoder import write_tiny_encoder

ROOT = Path(__file__).parent.parent
TRAVEL = ROOT / "examples" / "travel"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    folder = Path(os.environ.get("DEMUR_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no public data sets in {folder}")
    return folder


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("cache")
        patch.setenv("DEMUR_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="session")
def travel():
    return read_examples(TRAVEL / "train.csv")


@pytest.fixture(scope="session")
def travel_model(travel):
    return IntentClassifier().fit(travel.texts, travel.labels)


@pytest.fixture(scope="session")
def travel_folder(travel_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("travel") / "model"
    travel_model.save(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_encoder(travel, tmp_path_factory):
    return write_tiny_encoder(tmp_path_factory.mktemp("tiny"), travel.texts)


@pytest.fixture(scope="session")
def tiny_model(travel, tiny_encoder):
    return IntentClassifier(tiny_encoder).fit(travel.texts, travel.labels)


@pytest.fixture(scope="session")
def tiny_folder(tiny_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny-model") / "model"
    tiny_model.save(folder)
    return folder


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def sets(travel, write, tmp_path):
    rows = [f"{text}\t{label}\n" for text, label in zip(travel.texts, travel.labels, strict=True)]
    for split, part in (("train", rows[::2]), ("dev", rows[1::4]), ("test", rows[3::4])):
        write(f"sets/banking/{split}.tsv", "text\tlabel\n" + "".join(part))
    return tmp_path / "sets"


def command(*arguments):
    return [sys.executable, "-m", "demur", *map(str, arguments)]


def demur(*arguments, stdin=None, status=0, env=None):
    """Run the command, in a process of its own if it gets input or an environment."""
    if stdin is None and env is None:
        result = _run_here([*map(str, arguments)])
    else:
        result = subprocess.run(
            command(*arguments),
            input=stdin or "",
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})},
            timeout=600,
        )
    assert "Traceback" not in result.stderr, result.stderr
    assert result.returncode == status, result.stderr
    return result


def _run_here(arguments):
    output, notes = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["demur", *arguments]),
        redirect_stdout(output),
        redirect_stderr(notes),
        pytest.raises(SystemExit) as ending,
    ):
        main()
    status = ending.value.code or 0
    return subprocess.CompletedProcess(arguments, status, output.getvalue(), notes.getvalue())
