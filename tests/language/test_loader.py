"""Languages given as FILE.py:Class."""

import pickle
import subprocess
import sys

import vsframe

LANGUAGE_SOURCE = """
from dataclasses import dataclass

import vsframe
from threshold_limits import THRESHOLDS

@dataclass(frozen=True)
class AtLeast:
    minimum: int

class Thresholds(vsframe.EnumeratedLanguage):
    def hypotheses(self):
        return map(AtLeast, THRESHOLDS)

    def covers(self, h, x):
        return x[0] >= h.minimum
"""
UNPICKLING_SCRIPT = """
import pickle, sys
fit, space = pickle.load(sys.stdin.buffer)
print(fit.hypothesis, fit.predict([(2,), (3,)]), space.size)
"""


def test_a_file_imports_its_sibling_and_its_results_unpickle_in_another_process(
    tmp_path, monkeypatch
):
    (tmp_path / "mine.py").write_text(LANGUAGE_SOURCE)
    (tmp_path / "threshold_limits.py").write_text("THRESHOLDS = range(5)")
    monkeypatch.setattr(sys, "path", list(sys.path))
    schema = vsframe.Schema([vsframe.Integer("n", 0, 4)])
    data = vsframe.Dataset.from_rows([(2,), (3,)], [False, True], schema)
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path)
        fit = vsframe.find_best(data, "mine.py:Thresholds")
        space = vsframe.learn(data, "complement(mine.py:Thresholds)", tolerate=1)
    process = subprocess.run(
        [sys.executable, "-c", UNPICKLING_SCRIPT],
        input=pickle.dumps((fit, space)),
        capture_output=True,
        check=True,
    )
    assert process.stdout.decode().strip() == "AtLeast(minimum=3) [False, True] 4"


def test_an_edited_file_is_loaded_again(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    schema, path = vsframe.Schema([vsframe.Integer("n", 0, 4)]), tmp_path / "mine.py"
    for count in (2, 3):
        import_line = "from threshold_limits import THRESHOLDS"
        path.write_text(LANGUAGE_SOURCE.replace(import_line, f"THRESHOLDS = range({count})"))
        assert vsframe.learn(schema, f"{path}:Thresholds").size == count
