"""--html and --picture: what they write, and what they refuse."""

import json
import shutil
import sys

import pytest

from vsframe.cli.table_options import TableOptions

COMMANDS = [["learn"], ["tree"], ["compare", "--learners", "id3", "--repeats", "1", "--sizes", "2"]]


@pytest.fixture
def table(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copy(examples / "enjoysport.csv", "table.csv")


@pytest.mark.parametrize("command", COMMANDS, ids=lambda arguments: arguments[0])
def test_files_are_written_beside_the_result(run, table, tmp_path, command):
    for _ in range(2):  # the second run replaces them
        result = run(*command, table, "--json", "--html", "a.html", "--picture", "a.png")
        assert result.exit_code == 0
    assert json.loads(result.stdout)
    assert "Wrote the report a.html.\nWrote the picture a.png." in result.stderr
    assert "<svg" in (tmp_path / "a.html").read_text("utf-8")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_two_numbers_are_pictured_in_the_plane(run, examples, tmp_path):
    path = tmp_path / "a.svg"
    run("learn", examples / "rectangles.csv", "--language", "interval", "--picture", path)
    assert "Vote for positive" in path.read_text("utf-8")


@pytest.mark.parametrize("command", COMMANDS, ids=lambda arguments: arguments[0])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--html", "table.csv"], "left as it is"),
        (["--html", "index.html"], "left as it is"),
        (["--html", "."], "is a directory"),
        (["--html", ""], "is a directory"),
        (["--html", "absent/a.html"], "no directory"),
        (["--html", "--trace"], "expected a file name"),
        (["--picture", "table.csv"], ".svg or .png"),
        (["--html", "a.svg", "--picture", "./a.svg"], "its own file"),
    ],
)
def test_a_bad_path_is_refused_first(run, table, tmp_path, command, options, message):
    (tmp_path / "index.html").write_text("<!doctype html><p>My own page")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run(*command, table, *options)
    assert result.exit_code == 2
    assert message in result.stderr
    assert "Read" not in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_report_does_not_replace_what_was_just_saved(run, table):
    assert run("learn", table, "--save", "a", "--html", "a").exit_code == 2
    assert len(TableOptions().read_dataset("a")) == 4


@pytest.mark.parametrize("command", COMMANDS, ids=lambda arguments: arguments[0])
def test_a_missing_library_is_named_first(run, table, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    result = run(*command, table, "--html", "a.html")
    assert result.exit_code == 2
    assert result.stderr.startswith("Error: This needs pygraphviz.")
    assert "pip install" in result.stderr


def test_only_candidate_elimination_has_a_report(run, table):
    result = run("learn", table, "--html", "a.html", "--method", "find-s")
    assert result.exit_code == 2
    assert "--html" in result.stderr


def test_a_long_trace_is_cut_short_and_says_so(run, tmp_path):
    path, page = tmp_path / "rising.csv", tmp_path / "a.html"
    path.write_text("x,label\n-1,no\n" + "".join(f"{n},yes\n" for n in range(20_000)))
    assert run("learn", path, "--language", "interval", "--html", page).exit_code == 0
    text = page.read_text("utf-8")
    assert "The rows after row 59 are not traced" in text
    assert "0 ≤ x ≤ 19999" in text
    assert len(text) < 500_000
