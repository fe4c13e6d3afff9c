"""Language expressions, and the other forms in which a caller gives a language."""

import json
import pickle
from functools import partial

import pytest

import vsframe
from tests import brute
from tests.languages import make_letter_attributes
from vsframe import BadInput, PluginError, Schema
from vsframe.language.expression import parse_expression
from vsframe_conjunctive import Conjunctive
from vsframe_normal_forms import KDNF

DATA = brute.make_dataset(
    Schema(make_letter_attributes(3, 2)), [(("a", "a"), True), (("b", "b"), False)]
)
LANGUAGE_SOURCE = """
from vsframe_normal_forms import KDNF
class Mine(KDNF): pass
"""


def test_operands_and_options_are_split_outside_brackets_and_quotes():
    call = parse_expression(""" f(g(k=3, j=4), "a, (b"=set, it's = [1, 2], c='x)', d=null) """)
    assert call == ("f", ["g(k=3, j=4)"], {"a, (b": "set", "it's": [1, 2], "c": "x)", "d": None})


@pytest.mark.parametrize(
    ("language", "message"),
    [
        ("union(", "do not match"),
        ("union(conjunctive))", "do not match"),
        ("union(conjunctive]", "do not match"),
        ("union(conjunctive) x", "do not match"),
        ("complement(" * 20 + "conjunctive" + ")" * 20, "nest over"),
        ("union()", "takes one language"),
        ("complement(conjunctive, interval)", "takes one language"),
        ("union(conjunctive, max_terms=2, max_terms=3)", "max_terms twice"),
        ("union(conjunctive, max_terms=1+1)", "max_terms must be"),
        ("k-dnf(2)", "NAME=VALUE"),
        ("k-dnf(j=2)", "takes the schema and k"),
        ("product()", "no factor for a0"),
        ("product(valeu)", "No factor named"),
        ("product(value, a9=set)", "no attribute 'a9'"),
        (None, "must be a name"),
        (dict, "takes a schema"),
    ],
)
def test_an_invalid_language_is_refused(language, message):
    with pytest.raises(BadInput, match=message):
        vsframe.learn(DATA, language)


@pytest.mark.parametrize(
    "language",
    [
        "complement(k-dnf(k=1))",
        "union(conjunctive, max_terms=3)",
        "product(value, a0=set)",
        partial(KDNF, k=1),
    ],
)
def test_a_saved_or_pickled_space_keeps_its_language(tmp_path, language):
    space = vsframe.learn(DATA, language)
    space.save(tmp_path / "space.json")
    for copy in (vsframe.load(tmp_path / "space.json"), pickle.loads(pickle.dumps(space))):
        assert (copy, set(copy)) == (space, set(space))


@pytest.mark.parametrize(
    ("saved_language", "loaded_language", "expected_options"),
    [
        (partial(KDNF, k=1), KDNF, {"k": 1}),
        ("k-dnf(k=1)", "k-dnf", {"k": 1}),
        ("k-dnf(k=1)", "k-dnf(k=3)", {"k": 3}),
        ("k-dnf(k=1)", partial(KDNF, k=3), {"k": 3}),
        ("k-dnf(k=1)", "conjunctive", {}),
        ("FILE:Mine(k=1)", "FILE:Mine", {"k": 1}),
        ("union(FILE:Mine, max_terms=1)", "union(FILE:Mine)", {"max_terms": 1}),
    ],
)
def test_load_keeps_the_saved_options_of_the_same_language(
    tmp_path, saved_language, loaded_language, expected_options
):
    def insert_path(language, filename):
        (path := tmp_path / filename).write_text(LANGUAGE_SOURCE)
        return language.replace("FILE", str(path)) if isinstance(language, str) else language

    vsframe.learn(DATA, insert_path(saved_language, "old.py")).save(tmp_path / "space.json")
    space = vsframe.load(tmp_path / "space.json", insert_path(loaded_language, "moved.py"))
    assert space.spec.options == expected_options


@pytest.mark.parametrize(
    "template", ["{}:Mine", "{}:Mine(k=1)", "complement({}:Mine)", "union(complement({}:Mine))"]
)
def test_a_saved_file_never_runs_the_code_that_it_names(tmp_path, template):
    marker, path = tmp_path / "executed", tmp_path / "space.json"
    (tmp_path / "mine.py").write_text(f"open({str(marker)!r}, 'w').close()\n{LANGUAGE_SOURCE}")
    vsframe.learn(DATA).save(path)
    language = template.format(tmp_path / "mine.py")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"language": language}))
    with pytest.raises(PluginError, match="not installed"):
        vsframe.load(path)
    assert not marker.exists()
    vsframe.load(path, language)
    assert marker.exists()


def test_a_built_language_answers_like_its_class_but_cannot_widen():
    data = vsframe.Dataset.from_rows([("a", "a"), ("b", "b")], [True, False])
    space = vsframe.learn(data, Conjunctive(data.schema))
    assert set(pickle.loads(pickle.dumps(space))) == set(space) == set(vsframe.learn(data))
    with pytest.raises(BadInput, match="as it was built"):
        space.classify(("c", "a"))
    with pytest.raises(BadInput, match="Give its class"):
        vsframe.learn(DATA, space.language)


def test_a_complement_describes_and_parses_its_hypotheses():
    language = vsframe.learn(DATA, "complement(conjunctive)").language
    h = language.parse("~(<b, ?>)")
    assert (language.describe(h), language.describe_by_name(h)) == ("¬(⟨b, ?⟩)", "¬(a0 = b)")
    assert language.to_json(h) == {"not": language.base.to_json(h.operand)}
    assert [language.covers(h, x) for x in DATA.instances] == [True, False]
