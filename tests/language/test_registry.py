import json
import os
import subprocess
import sys
from importlib.metadata import EntryPoint

import pytest

import vsframe
from vsframe.language.registry import load_plugins

VALID_PLUGIN = """
import vsframe
from vsframe_conjunctive import Conjunctive

class Mine(Conjunctive):
    "Mine assumes little."

@vsframe.hookimpl
def vsframe_languages():
    return {"NAME": Mine}
"""

PLUGINS = {
    "a_crashes": "raise RuntimeError('boom')",
    "b_unmarked": VALID_PLUGIN.replace("@vsframe.hookimpl", ""),
    "c_repeats": VALID_PLUGIN.replace("NAME", "conjunctive"),
    "d_misspelled": VALID_PLUGIN.replace("vsframe_languages", "vsframe_language"),
    "e_works": VALID_PLUGIN.replace("NAME", "mine"),
}


def test_faulty_plugins_are_reported_and_the_others_load(tmp_path, examples):
    for name, source in PLUGINS.items():
        (tmp_path / f"{name}.py").write_text(source)
        (info := tmp_path / f"{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[vsframe]\n{name} = {name}\n")

    def run(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
        command = [sys.executable, "-m", "vsframe", *arguments, "--json"]
        process = subprocess.run(
            command, env=environment, capture_output=True, text=True, check=True
        )
        return json.loads(process.stdout), process.stderr

    listing, _ = run("languages")
    by_name = {language["name"]: language for language in listing["languages"]}
    assert by_name["mine"]["bias"] == "Mine assumes little."
    assert "from vsframe" in by_name["conjunctive"]["plugin"]
    assert [problem.split()[1] for problem in listing["problems"]] == list(PLUGINS)[:4]
    learned, warnings = run("learn", examples / "enjoysport.csv", "--language", "mine")
    assert learned["size"] == 6
    assert "a_crashes" in warnings


def test_a_language_from_a_file_is_loaded_only_when_named(tmp_path, examples, run):
    (tmp_path / "mine.py").write_text(VALID_PLUGIN)
    language, saved = f"{tmp_path / 'mine.py'}:Mine", tmp_path / "space.json"
    assert (
        run("learn", examples / "enjoysport.csv", "--language", language, "--save", saved).exit_code
        == 0
    )
    with pytest.raises(vsframe.PluginError, match="language="):
        vsframe.load(saved)
    assert vsframe.load(saved, language).size == 6


@pytest.mark.parametrize(
    ("source", "suffix", "message"),
    [
        (VALID_PLUGIN, "", "It has Mine"),
        (VALID_PLUGIN, ":Other", "It has Mine"),
        (
            VALID_PLUGIN + "def chains(me, s): 1 / 0\nMine.chains = chains",
            ":Mine",
            "`vsframe check LANGUAGE`",
        ),
        ("x = 1\n1 / 0", ":Mine", "line 2"),
        (
            "class Mine:\n    def __init__(self, schema): pass",
            ":Mine",
            "lacks schema, covers, most_general",
        ),
    ],
)
def test_a_faulty_language_file_gives_one_error(tmp_path, examples, run, source, suffix, message):
    (tmp_path / "mine.py").write_text(source)
    result = run(
        "learn", examples / "enjoysport.csv", "--language", f"{tmp_path / 'mine.py'}{suffix}"
    )
    assert result.exit_code == 2
    assert message in result.stderr


TWO_IMPLEMENTATIONS = """
@vsframe.hookimpl(specname="vsframe_languages")
def vsframe_more_languages():
    return {"second": Mine}
"""
ONLY_FACTORS = """
import vsframe
from vsframe_value_set import Subsets

@vsframe.hookimpl
def vsframe_factors():
    return {"subset": Subsets}
"""


def test_a_plugin_may_implement_a_hook_twice_or_offer_only_factors(tmp_path, monkeypatch):
    sources = {"two_hooks": VALID_PLUGIN + TWO_IMPLEMENTATIONS, "only_factors": ONLY_FACTORS}
    for name, source in sources.items():
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    registry = load_plugins(EntryPoint(name, name, "vsframe") for name in sources)
    assert (set(registry.factories), set(registry.factors)) == ({"NAME", "second"}, {"subset"})
    assert not registry.problems
