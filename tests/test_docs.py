"""The manual's examples print what the manual says. Each page runs in order, in its own folder."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from vsframe.cli import vsframe

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```", re.DOTALL | re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def check_commands(block):
    for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, expected = entry.partition("\n")
        program, *words = shlex.split(command)
        if program == "cat":
            printed = Path(*words).read_text(encoding="utf-8")
        else:
            assert program == "vsframe"
            printed = CliRunner().invoke(vsframe, words, catch_exceptions=False).output
        printed = re.sub(r"Compiling for this machine.*\n", "", printed)
        expected, got = (f"< {text} >" for text in (expected, printed))  # so that ... can end one
        assert doctest.OutputChecker().check_output(expected, got, FLAGS), f"$ {command}\n{printed}"


def check_python(block, names, page):
    test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
    report = []
    doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False)
    assert not report, "".join(report)
    names.update(test.globs)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for kind, block in BLOCK.findall(page.read_text("utf-8")):
        if kind == "console":
            check_commands(block)
        else:
            check_python(block, names, page)
