"""The commands on noisy tables, against every conjunction of PlayTennis."""

import csv
import io
import json
import re
from itertools import product

import pytest

import vsframe
from vsframe import VersionSpace

NAMES = "Outlook", "Temperature", "Humidity", "Wind"


@pytest.fixture(scope="module")
def tennis(examples):
    return examples / "playtennis.csv"


@pytest.fixture(scope="module")
def rows(tennis):
    return list(csv.DictReader(tennis.read_text().splitlines()))


@pytest.fixture(scope="module")
def conjunctions(rows):
    """Each hypothesis in its JSON form. `None` covers nothing."""
    choices = [[None, *sorted({row[name] for row in rows})] for name in NAMES]
    terms = (zip(NAMES, values, strict=True) for values in product(*choices))
    return [None, *({name: value for name, value in pairs if value} for pairs in terms)]


def covers(h, row):
    return h is not None and all(row[name] == value for name, value in h.items())


def count_errors(h, rows):
    return sum(covers(h, row) != (row["PlayTennis"] == "Yes") for row in rows)


def compute_margin(row, conjunctions, rows):
    negative, positive = (
        min(count_errors(h, rows) for h in conjunctions if covers(h, row) == label)
        for label in (False, True)
    )
    return negative - positive


def run_json(run, *arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_an_empty_space_shows_the_best_hypothesis(run, tennis, rows, conjunctions):
    result = run_json(run, "learn", tennis)
    best, least = result["best"], min(count_errors(h, rows) for h in conjunctions)
    assert (result["status"], result["size_unit"], best["is_optimal"]) == (
        "empty",
        "concepts",
        True,
    )
    assert best["error_count"] == best["lower_bound"] == least
    assert count_errors(best["hypothesis"], rows) == least
    lines = [" ".join(line.split()) for line in run("learn", tennis).stdout.splitlines()]
    assert "Humidity = Normal" in lines
    assert "This hypothesis 4 71.4% 85.7% 66.7%" in lines
    assert "Always positive 5 64.3% 64.3% 100.0%" in lines


def test_a_space_with_members_has_no_best(run, examples):
    assert "best" not in run_json(run, "learn", examples / "enjoysport.csv")


def test_a_penalty_prefers_a_simpler_hypothesis(run, tennis):
    best = run_json(run, "learn", tennis, "--penalty", 1.5)["best"]
    assert (best["hypothesis"], best["objective"], best["penalty"]) == ({}, 5, 1.5)


def test_suspects_are_ranked_by_margin(run, tennis, rows, conjunctions):
    margins = {n: compute_margin(row, conjunctions, rows) for n, row in enumerate(rows, 1)}
    expected = {
        n: m for n, m in margins.items() if m and (m > 0) != (rows[n - 1]["PlayTennis"] == "Yes")
    }
    suspects = run_json(run, "learn", tennis)["best"]["suspects"]
    assert {suspect["row"]: suspect["margin"] for suspect in suspects} == expected != {}
    sizes = [abs(suspect["margin"]) for suspect in suspects]
    assert sizes == sorted(sizes, reverse=True)


@pytest.mark.parametrize(("text", "slack"), [("0", 0), ("1", 1), ("15%", 2.1)])
def test_a_slack_keeps_the_hypotheses_near_the_best(run, tennis, rows, conjunctions, text, slack):
    expected = [h for h in conjunctions if count_errors(h, rows) <= 4 + slack]
    result = run_json(run, "learn", tennis, "--slack", text, "--members")
    assert (result["size"], result["slack"]) == (len(expected), slack)
    assert sorted(result["members"], key=str) == sorted(expected, key=str)


def test_classify_and_explain_give_margins(run, tennis, rows, conjunctions):
    margins = [compute_margin(row, conjunctions, rows) for row in rows]
    labels = [margin > 0 if abs(margin) > 1 else None for margin in margins]
    arguments = tennis, tennis, "--slack", 1
    predictions = run_json(run, "classify", *arguments)["predictions"]
    assert [(p["margin"], p["label"]) for p in predictions] == list(
        zip(margins, labels, strict=True)
    )
    assert [p["best"] for p in predictions] == [row["Humidity"] == "Normal" for row in rows]
    written = csv.DictReader(io.StringIO(run("classify", *arguments, "--csv").stdout))
    assert [float(row["margin"]) for row in written] == margins
    explanations = run_json(run, "explain", *arguments)["explanations"]
    for record, row, margin in zip(explanations, rows, margins, strict=True):
        covering, excluding = record["covering"], record["excluding"]
        assert (covers(covering, row), covers(excluding, row)) == (True, False)
        assert (
            record["margin"]
            == count_errors(excluding, rows) - count_errors(covering, rows)
            == margin
        )


def test_a_label_that_timed_out_is_marked(run, tennis, monkeypatch):
    prove_labels = VersionSpace.prove_labels

    def prove_labels_past_the_deadline(space, xs):
        with vsframe.budget(0):
            return prove_labels(space, xs)

    monkeypatch.setattr(VersionSpace, "prove_labels", prove_labels_past_the_deadline)
    arguments = tennis, tennis, "--slack", 0
    for command, key in (("classify", "predictions"), ("explain", "explanations")):
        records = run_json(run, command, *arguments)[key]
        assert {(record["label"], record["timed_out"]) for record in records} == {(None, True)}
    result = run("classify", *arguments)
    assert result.stdout.count("undecided (timeout)") == 14
    assert "--budget" in result.stderr


def test_a_saved_space_keeps_its_slack_and_penalty(run, tennis, tmp_path):
    path = tmp_path / "space.json"
    first = run_json(run, "learn", tennis, "--slack", "10%", "--penalty", 0.5, "--save", path)
    assert run_json(run, "learn", path) == first
    assert "has a slack of 10%" in run("learn", path).stderr
    assert run_json(run, "learn", path, "--tolerate", 0)["status"] == "empty"


@pytest.mark.parametrize(
    "options",
    ["--slack 0.5", "--slack 101%", "--slack nan%", "--slack 1 --tolerate 1", "--penalty x"],
)
def test_a_bad_bound_is_refused(run, tennis, options):
    result = run("learn", tennis, *options.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert options.split()[0] in result.stderr


def test_numbers_taken_as_categories_name_a_language_that_orders_them(run, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text(
        "age,ok\n" + "".join(f"{n},{'yes' if n > 4 else 'no'}\n" for n in range(9, 0, -1))
    )
    assert run_json(run, "learn", path)["ordering_language"] == "interval"
    assert (
        "--language interval orders them, and has a hypothesis with 0 errors"
        in run("learn", path).stdout
    )


def test_without_a_positive_label_each_label_gets_a_rule(run, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("coat,size,kind\n" + "fur,big,dog\nfur,small,cat\nscales,small,fish\n" * 2)
    result = run("learn", path)
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert {"dog size = big", "cat coat = fur ∧ size = small", "fish coat = scales"} <= set(lines)
    assert "--positive" in result.stdout
    assert run("learn", path, "--json").exit_code == 2


def test_ask_chooses_the_smallest_margins_from_a_pool(run, tennis, rows, conjunctions, tmp_path):
    seen = {tuple(row[name] for name in NAMES) for row in rows}
    pool = [
        x for x in product(*({row[name]: 0 for row in rows} for name in NAMES)) if x not in seen
    ]
    (tmp_path / "pool.csv").write_text("\n".join(map(",".join, [NAMES, *pool])))
    margins = [compute_margin(dict(zip(NAMES, x, strict=True)), conjunctions, rows) for x in pool]
    queries = run_json(run, "ask", tennis, "--pool", tmp_path / "pool.csv", "--count", 3)["queries"]
    assert len({query["row"] for query in queries}) == 3
    assert [query["margin"] for query in queries] == [margins[q["row"] - 1] for q in queries]
    assert abs(queries[0]["margin"]) == min(map(abs, margins))


def test_the_ordering_language_with_the_fewest_errors_is_named(run, examples):
    assert run_json(run, "learn", examples / "customers.csv")["ordering_language"] == "rule"


def test_a_language_without_boundaries_shows_its_best_hypothesis(run, tennis):
    result = run_json(run, "learn", tennis, "--language", "rule-set")
    assert (result["status"], result["best"]["error_count"]) == ("partial", 0)


def test_a_heuristic_that_ends_early_does_not_blame_the_timeout(run, examples):
    options = "learn", examples / "customers.csv", "--language", "rule-set", "--penalty", 1
    finished = run(*options, "--budget", 0).stdout
    assert "Not proven: the search is heuristic" in finished
    assert "--budget" not in finished.partition("Suspect rows")[0]
    data = vsframe.read_table(examples / "customers.csv")
    assert vsframe.find_best(data, "rule-set", penalty=1, timeout=0).has_timed_out


def test_an_error_in_a_factor_names_its_line(run, tennis, tmp_path):
    (source := tmp_path / "faulty.py").write_text(
        "from vsframe_conjunctive import Conjunctive, ValueOrAny\n"
        "class Faulty(ValueOrAny):\n"
        "    def encode_levels(self, values): return values.absent\n"
        "class Language(Conjunctive):\n"
        "    def factor(self, attribute): return Faulty(attribute)\n"
    )
    message = r"Faulty.encode_levels raised AttributeError.*faulty.py, line 3"
    result = run("learn", tennis, "--language", f"{source}:Language", "--slack", 1)
    assert result.exit_code == 2
    assert re.search(message, result.stderr)


def test_a_test_that_only_excludes_missing_values_is_pointed_out(run, tmp_path):
    rows = ["1,a,yes", "2,a,yes", "3,a,yes", "?,a,no", "2,b,no", "3,b,yes"]
    (table := tmp_path / "t.csv").write_text("\n".join(["age,plan,label", *rows]))
    note = "The test on age excludes no known value"
    assert note in run("learn", table, "--language", "interval").stdout
    assert note not in run("learn", table, "--language", "interval", "--missing", "drop").stdout


def test_the_advice_names_the_language_that_orders_the_numbers(run, examples):
    assert "give --language rule --slack 1%" in run("learn", examples / "customers.csv").stdout
