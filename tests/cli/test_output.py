"""Standard output that fails, and files that another process changes."""

import os
import subprocess
import sys

import pytest

import vsframe
from vsframe.cli.options import SpaceOptions

resource = pytest.importorskip("resource", reason="file size limits need POSIX")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_truncated_result_is_an_error(examples, tmp_path, unbuffered):
    with (tmp_path / "result.json").open("w") as output:
        process = subprocess.run(
            [sys.executable, "-m", "vsframe", "learn", examples / "enjoysport.csv", "--json"],
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        )
    _, error = process.stderr.splitlines()
    assert process.returncode == 2
    assert error.startswith("Error: Cannot write to standard output")


def test_learn_does_not_save_over_a_file_that_changed_meanwhile(
    run, examples, tmp_path, monkeypatch
):
    path, learn_space = tmp_path / "space.json", SpaceOptions.learn_space
    run("learn", examples / "enjoysport.csv", "--save", path)

    def learn_during_another_save(*arguments):
        result = learn_space(*arguments)
        vsframe.learn(result[0].data.take([0])).save(path)
        return result

    monkeypatch.setattr(SpaceOptions, "learn_space", learn_during_another_save)
    result = run("learn", path, "--save", path)
    assert (result.exit_code, "changed by another process" in result.stderr) == (2, True)
    assert len(vsframe.load(path).data) == 1
