"""Follow docs/write-a-language.md as its reader would, in an empty directory."""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from vsframe.cli import vsframe

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "write-a-language.md"
OFFLINE = ["--no-index", "--no-build-isolation", "--disable-pip-version-check", "--no-cache-dir"]


def write_file(directory, block):
    """A block starts with a comment that names its file."""
    heading, _, text = block.partition("\n")
    name, continued, _ = heading.removeprefix("# ").partition(", continued")
    with (directory / name).open("a" if continued else "x", encoding="utf-8") as file:
        file.write(text)


def apply_patch(directory, block):
    heading, *lines = block.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] == sign) for sign in "-+")
    path = directory / heading.removeprefix("--- ").strip()
    text = path.read_text(encoding="utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), encoding="utf-8")


def run_command(directory, command):
    program, *words = shlex.split(command)
    if program == "cp":
        shutil.copy(*(directory / word for word in words))
        return ""
    site = directory / "site"
    if program == "vsframe" and not site.exists():  # only the installed plugin needs a new process
        with chdir(directory):
            return CliRunner().invoke(vsframe, words, catch_exceptions=False).output
    if program == "pip":
        words += [*OFFLINE, "--target", str(site)]
    path = os.pathsep.join(map(str, [site, ROOT, ROOT / "plugins"]))
    return subprocess.run(
        [sys.executable, "-um", program, *words],
        cwd=directory,
        env=os.environ | {"PYTHONPATH": path, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ).stdout


def run_session(directory, block):
    for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, expected = entry.partition("\n")
        printed = run_command(directory, command)
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        same = doctest.OutputChecker().check_output(f"< {expected} >", f"< {printed} >", flags)
        assert same, f"$ {command}\n{printed}"


def test_the_tutorial_ends_with_an_installed_plugin(tmp_path):
    steps = {
        "python": write_file,
        "text": write_file,
        "diff": apply_patch,
        "shell-session": run_session,
    }
    page = PAGE.read_text(encoding="utf-8")
    for kind, block in re.findall(r"^```(\S+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        steps[kind](tmp_path, block)
    assert (tmp_path / "site" / "vsframe_hours" / "__init__.py").is_file()
