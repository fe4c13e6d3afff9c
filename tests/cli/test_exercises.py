"""Mitchell's exercises from the command line, against the book's answers."""

import json

import pytest

S = "<Sunny, Warm, ?, Strong, ?, ?>"
SUNNY = "<Sunny, ?, ?, ?, ?, ?>"


@pytest.fixture
def schema(examples):
    return "--schema", examples / "enjoysport.toml"


def test_typed_hypotheses_are_located_and_related(run, examples):
    typed = S, SUNNY, "<Sunny, Warm, ?, ?, ?, ?>", "<?, ?, High, ?, ?, ?>"
    arguments = "learn", examples / "enjoysport.csv", *(f"--hypothesis={h}" for h in typed)
    result = json.loads(run(*arguments, "--json").stdout)
    assert [(h["wrong_rows"], h["in_S"], h["in_G"]) for h in result["hypotheses"]] == [
        ([], True, False),
        ([], False, True),
        ([], False, False),
        ([1, 3], False, False),
    ]
    relations = {(r["first"], r["second"]): r["relation"] for r in result["relations"]}
    assert (relations[1, 2], relations[2, 3]) == ("more specific", "more general")
    assert relations[2, 4] == "incomparable"
    assert (
        "It covers negative row 3.\n  It does not cover positive row 1." in run(*arguments).stdout
    )


@pytest.mark.parametrize("text", ["<Sunny, ?>", "<Snowy, ?, ?, ?, ?, ?>"])
def test_an_unparsable_hypothesis_is_quoted(run, examples, text):
    result = run("learn", examples / "enjoysport.csv", "--hypothesis", text)
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"--hypothesis {text!r}" in result.stderr


def test_a_teaching_set_leaves_only_its_hypothesis(run, schema, tmp_path):
    result = run("learn", *schema, "--hypothesis", S, "--teaching-set", "--json")
    (check,) = json.loads(result.stdout)["hypotheses"]
    examples = check["teaching_set"]
    rows = [[*e["instance"].values(), "yes" if e["label"] else "no"] for e in examples]
    table = tmp_path / "taught.csv"
    table.write_text("\n".join(map(",".join, [[*examples[0]["instance"], "label"], *rows])))
    taught = json.loads(run("learn", table, *schema, "--json").stdout)
    assert (taught["status"], taught["S"], len(rows)) == ("converged", [check["hypothesis"]], 5)


def test_a_schema_gives_the_books_sizes(run, schema):
    result = json.loads(run("learn", *schema, "--json").stdout)
    assert (result["instance_count"], result["hypothesis_count"]) == (96, 973)
    assert "3 × 2 × 2 × 2 × 2 × 2 = 96" in run("learn", *schema).stdout


def test_sizes_ignore_the_examples(run, examples, schema):
    result = json.loads(
        run("learn", examples / "enjoysport.csv", *schema, "--sizes", "--json").stdout
    )
    assert (result["size"], result["hypothesis_count"]) == (6, 973)


def test_teach_converges_on_a_typed_target_and_writes_no_file(
    run, examples, schema, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    arguments = "teach", examples / "enjoysport.csv", *schema, "--hypothesis", SUNNY, "--json"
    result = json.loads(run(*arguments).stdout)
    assert (result["status"], result["S"]) == ("converged", [{"Sky": "Sunny"}])
    assert 2 <= result["answer_count"] <= 3  # log₂ 6, rounded either way
    assert not list(tmp_path.iterdir())


def test_teach_warns_of_a_target_that_contradicts_the_table(run, examples):
    result = run("teach", examples / "enjoysport.csv", "--hypothesis", "<Rainy, ?, ?, ?, ?, ?>")
    assert "Warning: --hypothesis is not in the version space" in result.stderr


def test_the_find_s_trace_matches_the_book(run, examples):
    arguments = "learn", examples / "enjoysport.csv", "--method", "find-s", "--trace"
    lines = [line.strip() for line in run(*arguments).stdout.splitlines() if " = " in line]
    assert lines == [
        "h0 = ⟨∅, ∅, ∅, ∅, ∅, ∅⟩",
        "h1 = ⟨Sunny, Warm, Normal, Strong, Warm, Same⟩",
        "h2 = ⟨Sunny, Warm, ?, Strong, Warm, Same⟩",
        "h3 = ⟨Sunny, Warm, ?, Strong, Warm, Same⟩",
        "h4 = ⟨Sunny, Warm, ?, Strong, ?, ?⟩",
    ]
    trace = json.loads(run(*arguments, "--json").stdout)["trace"]
    assert [len(step["hypothesis"]) for step in trace] == [6, 5, 5, 3]


def test_hypotheses_are_accepted_as_students_type_them(run, examples):
    typed = "(sunny, WARM, ?, strong, ?, ?)", "<Ø, Ø, Ø, Ø, Ø, Ø>", "(ϕ,ϕ,ϕ,ϕ,ϕ,ϕ)"
    result = run(
        "learn", examples / "enjoysport.csv", *(f"--hypothesis={h}" for h in typed), "--json"
    )
    checks = json.loads(result.stdout)["hypotheses"]
    assert [(h["in_S"], h["wrong_rows"]) for h in checks] == [(True, []), *[(False, [1, 2, 4])] * 2]
