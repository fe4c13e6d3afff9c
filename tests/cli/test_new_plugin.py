import json
import tomllib
from pathlib import Path

import pytest

from tests.languages import make_letter_attributes
from tests.laws.factories import build_runner
from vsframe import Schema, find_best, laws, read_table
from vsframe.language.spec import resolve_language


@pytest.fixture(autouse=True)
def _enter_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_default_package_has_an_entry_point_and_learns(run, examples):
    assert run("new-plugin", "my-rule").exit_code == 0
    project = tomllib.loads(Path("vsframe-my-rule/pyproject.toml").read_text())["project"]
    assert project["entry-points"] == {"vsframe": {"my-rule": "vsframe_my_rule"}}
    assert project["dependencies"] == []
    language = "vsframe-my-rule/src/vsframe_my_rule/__init__.py:MyRuleLanguage"
    learned = run("learn", examples / "enjoysport.csv", "--language", language, "--json")
    assert sorted(json.loads(learned.stdout)["S"]) == ["AirTemp = Warm", "Sky = Sunny"]


@pytest.mark.parametrize(
    ("route", "law_name"),
    [
        ("list", "covers_many_agrees"),
        ("factor", "best_fit_optimal"),
        ("operators", "specializations_complete"),
        ("optimizer", "best_fit_optimal"),
    ],
)
def test_each_route_obeys_the_laws_and_finds_a_best_fit(run, examples, route, law_name):
    assert run("new-plugin", "rules", "--route", route).exit_code == 0
    language = "vsframe-rules/src/vsframe_rules/__init__.py:RulesLanguage"
    runner = build_runner(resolve_language(language).build(Schema(make_letter_attributes(1, 2, 4))))
    results = {law.name: runner.run_law(law) for law in laws.LAWS}
    assert [result for result in results.values() if result.failure or result.warning] == []
    assert results[law_name].status is laws.Status.PASSED
    fit = find_best(read_table(examples / "playtennis.csv"), language)
    assert (fit.error_count, fit.is_optimal) == (4, True)


@pytest.mark.parametrize("name", ["Rules", "vsframe-rules", "class", "vsframe-3d", "a_b"])
def test_any_accepted_name_gives_valid_files(run, name):
    files = json.loads(run("new-plugin", name, "--json").stdout)["files"]
    sources = [Path(file) for file in files if file.endswith(".py")]
    assert len(sources) == 2
    for source in sources:
        compile(source.read_text(), source, "exec")
    assert not files[0].startswith("vsframe-vsframe")


def test_nothing_is_overwritten(run):
    run("new-plugin", "rules")
    readme = Path("vsframe-rules/README.md")
    readme.write_text("mine")
    result = run("new-plugin", "rules")
    assert (result.exit_code, readme.read_text()) == (2, "mine")
    assert "already exists" in result.stderr


@pytest.mark.parametrize("name", ["", "my rule", "a/b", "3d", "é", "interval", "normal-forms"])
def test_a_name_that_would_not_work_is_refused(run, name):
    assert run("new-plugin", name).exit_code == 2
    assert not list(Path().iterdir())
