"""The example languages and the notebook have tests of their own."""

import runpy

import pytest


@pytest.mark.parametrize(
    ("script", "ending"),
    [
        ("enjoysport.py", "is undecided, with 1/3 of the vote."),
        ("twenty_questions.py", "It is ⟨3 ≤ x ≤ 11, 6 ≤ y ≤ 8⟩"),
    ],
)
def test_script(examples, capsys, script, ending):
    runpy.run_path(str(examples.parent / script), run_name="__main__")
    assert capsys.readouterr().out.strip().endswith(ending)
