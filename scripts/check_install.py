"""Install demur as users do, from a wheel and from a git URL, and use it outside the checkout."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MAX_MEGABYTES = 650


def run(*command, cwd):
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def check(requirement, work):
    programs = work / "venv" / "bin"
    run(programs / "pip", "uninstall", "--quiet", "--yes", "demur", cwd=work)
    run(programs / "pip", "install", "--quiet", requirement, cwd=work)
    run(programs / "demur", "train", "train.csv", "-o", "model", cwd=work)
    line = run(programs / "demur", "predict", "model", "move my flight", "--json", cwd=work)
    run(programs / "demur", "evaluate", "model", "few.csv", "--report", "page.html", cwd=work)
    listed = json.loads(run(programs / "pip", "list", "--format", "json", cwd=work))
    files = [path for path in (work / "venv").rglob("*") if not path.is_symlink()]
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    faults = {
        f"it predicted {line}": json.loads(line)["intent"] != "change_flight",
        "it pulled in PyTorch": any(package["name"] == "torch" for package in listed),
        "it lacks py.typed": not any(path.match("demur/py.typed") for path in files),
        f"it takes over {MAX_MEGABYTES} MB": megabytes > MAX_MEGABYTES,
    }
    if found := [fault for fault, is_found in faults.items() if is_found]:
        sys.exit(f"Installing {requirement} failed: {'; '.join(found)}.")
    print(f"{requirement} trains and predicts, in {megabytes:.0f} MB without PyTorch.")


def main():
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        shutil.copy(ROOT / "examples" / "travel" / "train.csv", work)
        (work / "few.csv").write_text("text,label\nhello,greet\nplay jazz,unknown\n")
        run(sys.executable, "-m", "venv", "venv", cwd=work)
        run(work / "venv" / "bin" / "pip", "wheel", "--quiet", "--no-deps", ROOT, cwd=work)
        check(next(work.glob("*.whl")), work)
        if (ROOT / ".git").exists():
            check(f"git+{ROOT.as_uri()}", work)
        else:
            print("This is no git checkout, so the install from a git URL is not checked.")


if __name__ == "__main__":
    main()
