import json
import re

import pytest

import vsframe
from vsframe.comparing import BASELINES, SHARES
from vsframe.language.registry import get_registry


@pytest.fixture
def tennis(examples):
    return examples / "playtennis.csv"


def test_json_is_the_python_result(run, tennis):
    result = run("compare", tennis, "--learners", "conjunctive, id3", "--seed", 3, "--json")
    learners = json.loads(result.stdout)["learners"]
    expected = vsframe.compare(vsframe.read_table(tennis), ["conjunctive", "id3"], seed=3)
    printed = [{"learner": n, **p} for n, each in learners.items() for p in each["curve"]]
    assert [{**r, "seconds": 0} for r in printed] == [
        {**r, "seconds": 0} for r in expected.records()
    ]
    assert all(sum(map(point.get, SHARES)) == pytest.approx(1) for point in printed)


def test_text_has_every_learner_and_says_what_is_left_out(run, tennis):
    result = run("compare", tennis, "--repeats", 2, "--sizes", "1,10", "--budget", 0.2)
    first_screen = result.stdout.partition("Learning curves\n")[0]
    assert all(name in first_screen for name in (*get_registry().factories, *BASELINES))
    assert "taxonomy has the same curve as conjunctive." in result.stdout
    assert re.search(r"k-cnf.* no size or vote after 0, 1\b", result.stdout)


def test_the_ranking_and_the_rule_come_first(run, examples):
    options = "--learners", "conjunctive,taxonomy,rule,majority", "--sizes", 40, "--repeats", 3
    command = "compare", examples / "customers.csv", *options, "--slack", "5%"
    printed, text = json.loads(run(*command, "--json").stdout), run(*command).stdout
    ranking = printed["ranking"]
    accuracies = [entry["accuracy"] for entry in ranking]
    assert accuracies == sorted(accuracies, reverse=True)
    assert all(entry["low"] < entry["accuracy"] <= entry["high"] for entry in ranking)
    header, *rows = text.split("\n\n")[1].splitlines()
    assert header.endswith("Unanimous  Of which right")
    assert [row.split()[:2] for row in rows] == [
        [entry["learner"], f"{100 * entry['accuracy']:.1f}"]
        for entry in ranking
        if not entry["same_as"]
    ]
    assert not any(row.startswith("taxonomy") for row in rows)
    first_screen = "\n".join(text.splitlines()[:24])
    assert printed["rules"]
    assert all(rule in first_screen for rule in printed["rules"])


def test_a_comma_within_an_expression_does_not_separate_learners(run, tennis):
    learners = ["union(conjunctive, max_terms=2)", "majority"]
    options = "--learners", ",".join(learners), "--sizes", 10, "--repeats", 1, "--json"
    ranking = json.loads(run("compare", tennis, *options).stdout)["ranking"]
    assert {entry["learner"] for entry in ranking} == set(learners)


def test_infinity_is_named_in_json(run, examples):
    result = run("compare", examples / "rectangles.csv", "--learners", "interval", "--json")
    learner = json.loads(result.stdout)["learners"]["interval"]
    assert learner["bias"]["hypotheses"] is learner["curve"][0]["log2_size"] is None
    assert "hypotheses" in learner["bias"]["infinite"]
    assert learner["curve"][0]["infinite"] == ["log2_size"]


def test_the_language_option_adds_the_baselines(run, tennis):
    result = run("compare", tennis, "--language", "k-dnf", "--option", "k=1", "--json")
    assert list(json.loads(result.stdout)["learners"]) == ["k-dnf:k=1", *BASELINES]


def test_all_expands_beside_a_language_file(run, tennis, examples):
    mine = f"{examples.parent / 'two_conjunctions.py'}:TwoConjunctions"
    options = "--repeats", 1, "--sizes", 3, "--budget", 0.2, "--json"
    learners = json.loads(run("compare", tennis, "--learners", f"all,{mine}", *options).stdout)
    assert list(learners["learners"]) == [*get_registry().factories, *BASELINES, mine]
    assert learners["learners"][mine]["curve"][0]["examples"] == 3


def test_the_matrix_prints_four_shares_for_each_pair(run, examples):
    command = "compare", "--schema", examples / "enjoysport.toml", "--repeats", 2
    command += "--targets", "conjunctive,disjunctive", "--learners", "conjunctive,rote"
    lines = [line.split() for line in run(*command).stdout.splitlines()]
    assert ["conjunctive", "100/0/0/0", "0/0/0/100"] in lines
    assert ["rote", "0/0/100/0", "0/0/100/0"] in lines
    noisy = json.loads(run(*command, "--noise", 0.3, "--json").stdout)
    assert noisy["targets"]["conjunctive"]["learners"]["conjunctive"]["curve"][-1]["empty"] == 1


def test_the_status_is_1_if_no_learner_gives_a_result(run, tennis):
    result = run("compare", tennis, "--learners", "k-dnf:k=0")
    assert result.exit_code == 1
    assert "k-dnf:k=0 is left out. k is 0." in result.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--learners", "id4"], "Did you mean 'id3'"),
        (["--sizes", "1,many"], "not a valid integer"),
        (["--sizes", "99"], "from 1 to 10"),
        (["--noise", "0.1"], "Add --targets"),
        (["--option", "k=1"], "k-dnf:k=3"),
        (["--targets", "id3"], "No language named 'id3'"),
        (["--target", "Outlook", "--queries"], "--positive"),
    ],
)
def test_bad_input_names_the_option_or_the_remedy(run, tennis, options, message):
    result = run("compare", tennis, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_id3_on_monks_has_its_published_score(run, shared):
    train, test = (shared / "datasets" / f"monks-1-{part}.csv" for part in ("train", "test"))
    options = "--learners", "id3", "--categorical", "all", "--sizes", 124, "--repeats", 1
    result = json.loads(run("compare", train, "--test", test, *options, "--json").stdout)
    assert result["learners"]["id3"]["curve"][0]["right"] == pytest.approx(358 / 432)


def test_the_language_option_may_be_repeated(run, tennis):
    options = "compare", tennis, "--language", "rule", "--language", "k-dnf", "--sizes", 3
    result = run(*options, "--repeats", 1, "--json")
    assert list(json.loads(result.stdout)["learners"]) == ["rule", "k-dnf", *BASELINES]
    assert "--option is for one --language" in run(*options, "--option", "k=1").stderr
