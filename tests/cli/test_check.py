import json
from pathlib import Path

import pytest

GALLERY = Path(__file__).parent.parent / "laws" / "gallery.py"


@pytest.fixture
def make_variant(tmp_path):
    """The name of a subclass of the plain conjunctions, with this body."""

    def write_variant(body):
        path = tmp_path / "mine.py"
        imports = "from tests.laws.gallery import *\nfrom vsframe import BadInput\n"
        path.write_text(f"{imports}class Mine(Plain):\n    {body}\n")
        return f"{path}:Mine"

    return write_variant


def test_a_language_is_checked_on_every_default_schema_that_it_takes(run):
    result = run("check", "conjunctive", "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["ok"], report["failures"]) == (0, True, [])
    assert list(report["schemas"]) == ["categories", "taxonomy", "integers", "bits", "table"]
    assert "list of the values" in report["left_out"]["reals"]
    assert report["schemas"]["categories"]["laws"]["solve_votes"]["held"] > 15


def test_a_failure_gives_status_1_and_a_counterexample(run):
    result = run("check", f"{GALLERY}:AssumesTwoValues")
    assert result.exit_code == 1
    assert "FAILED on categories, specializations_complete" in result.stdout
    assert "Fix specializations_complete first" in result.stdout
    assert "reals: left out. It reads each attribute's list of values" in result.stdout


def test_a_schema_file_and_options(run, tmp_path):
    schema = tmp_path / "schema.toml"
    schema.write_text('[attributes]\na = ["x", "y"]\nb = ["x", "y"]\n')
    result = run("check", "k-cnf", "--option", "k=1", "--schema", schema)
    assert result.exit_code == 0
    assert "schema (a, b): all 10 hypotheses" in result.stdout


def test_a_schema_file_may_have_any_extension(run, make_variant, tmp_path):
    schema = tmp_path / "schema.txt"
    schema.write_text('# Two values\n[attributes]\na = ["x", "y"]\n')
    assert (
        "schema (a): all 4 hypotheses"
        in run("check", make_variant("pass"), "--schema", schema).stdout
    )


def test_a_table_gives_the_schema_of_its_attribute_columns(run, make_variant, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("kind,sky,wind,note\ncat,sun,weak,p\ndog,rain,strong,q\nfox,snow,weak,p\n")
    options = ["--schema", table, "--target", "kind", "--ignore", "note"]
    result = run("check", make_variant("pass"), *options)
    assert result.exit_code == 0
    assert "schema (sky, wind): all 13 hypotheses" in result.stdout  # 4 × 3, and the bottom


def test_table_options_without_a_table_are_refused(run):
    result = run("check", "conjunctive", "--ignore", "Sky")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "need --schema TABLE" in result.stderr


def test_an_example_schema_replaces_the_defaults(run, make_variant):
    result = run("check", make_variant("example_schema = LINE"), "--json")
    assert json.loads(result.stdout)["schemas"]["example"]["attributes"] == ["x"]


def test_a_language_that_always_raises_fails_and_is_not_left_out(run, make_variant):
    result = run("check", make_variant("def covers(self, h, x): return h.covers(x)"), "--json")
    assert result.exit_code == 1
    assert "raised AttributeError" in json.loads(result.stdout)["failures"][0]["message"]


def test_a_fault_on_one_kind_of_attribute_is_reported(run, make_variant):
    body = "def covers(self, h, x): return ''.join(x) and super().covers(h, x)"
    result = run("check", make_variant(body))
    assert result.exit_code == 1
    assert "It fails only on integers, bits, reals, table." in result.stdout


def test_a_language_for_numbers_is_not_tried_on_categories(run, make_variant):
    body = "def __init__(self, schema): self.schema, self.low = schema, [a.min for a in schema]"
    report = json.loads(run("check", make_variant(body), "--json").stdout)
    assert list(report["schemas"]) == ["integers", "bits", "counts"]
    assert "asks a Categorical attribute for its min" in report["left_out"]["categories"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def __init__(self, schema): raise BadInput('No.')", "--schema FILE"),
        ("def __init__(self, schema): 1 / 0", "ZeroDivisionError"),
        ("example_schema = 'x'", "must be a vsframe.Schema"),
    ],
)
def test_a_language_that_cannot_be_built_is_bad_input(run, make_variant, body, message):
    result = run("check", make_variant(body))
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_missing_part_is_not_blamed_on_a_schema(run, make_variant):
    result = run("check", make_variant("def __init__(self, schema): pass"))
    assert "lacks schema" in result.stderr
    assert "default schema" not in result.stderr


def test_a_language_that_gives_nothing_is_not_said_to_be_listed(run, make_variant):
    result = run(
        "check",
        make_variant("example_schema = WEATHER; most_general = most_specific = lambda self: []"),
    )
    assert "example (Sky, Wind, Water): no hypothesis was found" in result.stdout


def test_what_a_language_prints_stays_out_of_the_result(run, make_variant):
    result = run("check", make_variant("example_schema = print('here') or LINE"), "--json")
    assert json.loads(result.stdout)["ok"]
    assert "here" in result.stderr
