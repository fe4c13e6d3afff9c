import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from vsframe.runtime import jit
from vsframe.runtime.clock import pause_clock, read_clock
from vsframe.runtime.fingerprint import compute_fingerprint

KERNEL_SOURCE = """
from vsframe.runtime import jit
from plugin import helpers

@jit.Kernel
def compute_score(word):
    return helpers.scale_count(word)
"""
HELPER_SOURCE = """
from vsframe.runtime import jit
from plugin.constants import FACTOR

@jit.helper
def scale_count(word):
    return jit.popcount(word) * FACTOR
"""
# Each round edits a file, imports the package again and runs the kernel compiled.
SCRIPT = """
import pathlib, sys

for name, old, new in [edit.split(",") for edit in sys.argv[1:]]:
    path = pathlib.Path("plugin", name + ".py")
    path.write_text(path.read_text().replace(old, new))
    for module in [module for module in sys.modules if module.startswith("plugin")]:
        del sys.modules[module]
    from plugin.kernels import compute_score
    compute_score.compile()
    print(compute_score(0b111), "cached" if compute_score.compiled.stats.cache_hits else "compiled")
"""


def test_a_plugin_kernel_is_cached_until_a_helper_or_constant_in_another_file_changes(tmp_path):
    (tmp_path / "plugin").mkdir()
    sources = {"kernels": KERNEL_SOURCE, "helpers": HELPER_SOURCE, "constants": "FACTOR = 10"}
    for name, source in {"__init__": "", **sources}.items():
        (tmp_path / "plugin" / f"{name}.py").write_text(source)

    def run_edits(hash_seed, *edits):
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        command = [sys.executable, "-B", "-c", SCRIPT, *edits]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
        )

    first = run_edits("1", "helpers,,")
    assert first.stdout == "30 compiled\n"
    assert first.stderr == "Compiling for this machine; later runs skip this.\n"
    second = run_edits("2", "helpers,,", "helpers,*,+", "constants,10,20")
    assert second.stdout == "30 cached\n13 compiled\n23 compiled\n"


FINGERPRINT_SOURCE = """
import enum, typing
import numpy as np

TABLE, UNUSED = np.arange(5000), 1
LIMITS = (1, (2.5, 3))

class State(typing.NamedTuple):
    low: int
    high: int

class Mode(enum.IntEnum):
    FAST = 7

def make_adder(offset):
    return lambda x: x + offset

add_offset = make_adder(11)

def descend(depth, step=13):
    return descend(depth - step) if depth > 0 else (lambda: TABLE[2500])()

def kernel(x):
    return add_offset(descend(State(*x).low)) + LIMITS[1][0] + Mode.FAST + np.floor(x[0])
"""


def fingerprint_source(source):
    namespace = {"__name__": "plugin"}
    exec(source, namespace)
    return compute_fingerprint(namespace["kernel"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("LIMITS = ", "TABLE[2500] = 0; LIMITS = "),
        ("2.5", "2.6"),
        ("low: int\n    high: int", "high: int\n    low: int"),
        ("FAST = 7", "FAST = 8"),
        ("(11)", "(12)"),
        ("step=13", "step=14"),
        ("TABLE[2500]", "TABLE[2501]"),
        ("np.floor", "np.ceil"),
    ],
)
def test_the_fingerprint_covers_every_kind_of_dependency(old, new):
    edited = FINGERPRINT_SOURCE.replace(old, new)
    assert fingerprint_source(edited) != fingerprint_source(FINGERPRINT_SOURCE)


def test_the_fingerprint_ignores_what_the_kernel_does_not_use():
    edited = FINGERPRINT_SOURCE.replace("(5000), 1", "(5000), 2  # a comment")
    assert fingerprint_source(edited) == fingerprint_source(FINGERPRINT_SOURCE)


def test_a_kernel_without_a_source_file_compiles_uncached():
    namespace = {"__name__": __name__, "jit": jit}
    exec("def count(w): return jit.popcount(w), jit.count_trailing_zeros(w)", namespace)
    kernel, words = jit.Kernel(namespace["count"]), np.array([1, 12, -1, -(2**63)])
    expected = [(1, 0), (2, 2), (64, 0), (1, 63)]
    assert list(map(kernel, words)) == expected
    kernel.compile()
    assert list(map(kernel, words)) == expected


def test_allocates_false_turns_off_reference_counting():
    """It relies on Numba's undocumented `_nrt` option, so this fails if that option changes."""
    kernel = jit.Kernel(lambda length: [length], allocates=False)
    kernel.compile()
    with pytest.raises(Exception, match="NRT required"):
        kernel(3)


def test_the_clock_is_paused_for_every_thread():
    readings = []
    with pause_clock():
        readings.append(read_clock())
        with pause_clock():
            thread = threading.Thread(target=lambda: readings.append(read_clock()))
            thread.start()
            thread.join()
        readings.append(read_clock())
    assert len(set(readings)) == 1
    assert read_clock() > readings[0]
