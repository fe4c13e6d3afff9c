"""`vsframe ask`, and `vsframe teach` through a pipe and at a terminal."""

import json
import signal
import sys

import pexpect
import pytest

import vsframe

PROMPT = r"\[q\]uit: "


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load_labels(path):
    return [example.label for example in vsframe.load(path).data]


def test_ask_gives_the_split(run, examples):
    table, pool = examples / "enjoysport.csv", examples / "enjoysport-new.csv"
    assert "3 positive, 3 negative" in run("ask", table).stdout
    query = json.loads(run("ask", table, "--pool", pool, "--json").stdout)
    assert (query["row"], query["vote"], query["optimal"]) == (3, 0.5, True)
    assert query["instance"]["Wind"] == "Weak"
    assert "nothing left to tell" in run("ask", table, "--pool", table).stdout


def test_undo_takes_an_answer_out_of_the_file(run, examples):
    result = run("teach", examples / "enjoysport.csv", input="u\nmaybe\nYes\nundo\ns\nu\nn\n")
    assert result.exit_code == 0
    for message in ("nothing to undo", "Type y, n", "6 → 3", "3 → 6", "Skipped"):
        assert message in result.stderr
    assert load_labels("enjoysport.space.json") == [True, True, False, True, False]


def test_it_stops_when_the_pool_has_nothing_left_to_tell(run, examples):
    table, pool = examples / "enjoysport.csv", examples / "enjoysport-new.csv"
    result = run("teach", table, "--pool", pool, "--audits", 0, "--json", input="y\nn\ny\ny\n")
    assert "nothing left to tell" in result.stderr
    assert json.loads(result.stdout)["size"] == 2
    assert len(load_labels("enjoysport.space.json")) == 6


def test_no_other_file_is_overwritten(run, examples, tmp_path):
    schema, notes = ("--schema", examples / "enjoysport.toml"), tmp_path / "notes.txt"
    notes.write_text("mine")
    run("teach", *schema, input="y\n")
    run("teach", *schema, input="n\n")
    for existing_path in (notes, "enjoysport.space.json"):
        assert run("teach", *schema, "--save", existing_path, input="n\n").exit_code == 2
    assert notes.read_text() == "mine"
    assert load_labels("enjoysport-2.space.json") == [False]
    run("teach", "enjoysport.space.json", input="n\n")
    assert load_labels("enjoysport.space.json") == [True, False]


def test_a_file_that_cannot_be_written_fails_before_any_question(run, examples):
    result = run("teach", examples / "enjoysport.csv", "--save", "absent/a.json", input="y\n")
    assert (result.exit_code, "Is it positive" in result.stderr) == (2, False)


def test_at_a_terminal_nothing_is_lost(examples):
    def spawn_teach(*args):
        command = ["-m", "vsframe", "teach", *map(str, args)]
        return pexpect.spawn(sys.executable, command, encoding="utf-8", timeout=60)

    def send_replies(terminal, *lines):
        for line in lines:
            terminal.expect(PROMPT)
            terminal.sendline(line)

    terminal = spawn_teach("--schema", examples / "enjoysport.toml")
    send_replies(terminal, "y", "n")
    terminal.expect("64 → 32")
    terminal.expect(PROMPT)
    terminal.sendintr()
    terminal.expect("To go on: vsframe teach enjoysport.space.json")
    assert terminal.wait() == 130
    assert load_labels("enjoysport.space.json") == [True, False]

    terminal = spawn_teach("enjoysport.space.json")
    send_replies(terminal, "y")
    terminal.expect(PROMPT)
    terminal.kill(signal.SIGHUP)  # as when its window is closed
    terminal.wait()
    assert load_labels("enjoysport.space.json") == [True, False, True]

    terminal = spawn_teach("enjoysport.space.json")
    send_replies(terminal, *"nyyn")
    terminal.expect("Converged")
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 0
    assert vsframe.load("enjoysport.space.json").has_converged


def test_a_second_process_cannot_overwrite_saved_answers(run, examples):
    run("teach", "--schema", examples / "enjoysport.toml", input="y\n")
    command = ["-m", "vsframe", "teach", "enjoysport.space.json"]
    terminal = pexpect.spawn(sys.executable, command, encoding="utf-8", timeout=60)
    terminal.expect(PROMPT)
    assert "Saved." in run("teach", "enjoysport.space.json", input="n\nn\n").stderr
    terminal.sendline("y")
    terminal.expect(pexpect.EOF)
    assert "your last reply was not saved" in terminal.before
    assert terminal.wait() == 2
    assert load_labels("enjoysport.space.json") == [True, False, False]


def test_a_batch_has_distinct_queries(run, examples):
    result = json.loads(run("ask", examples / "enjoysport.csv", "--count", 3, "--json").stdout)
    assert len({str(query["instance"]) for query in result["queries"]}) == 3
    assert result["queries"][0]["instance"] == result["instance"]


@pytest.fixture
def converged_table_and_pool(tmp_path):
    """The table leaves only `a = x`, and the pool's rows are all decided."""
    (tmp_path / "t.csv").write_text("a,b,label\nx,0,yes\nx,1,yes\ny,0,no\n")
    (tmp_path / "pool.csv").write_text("a,b\n" + "".join(f"x,{n}\n" for n in range(2, 12)))
    return "t.csv", "--pool", "pool.csv"


def test_correct_audits_bound_the_error_rate(run, converged_table_and_pool):
    result = run("teach", *converged_table_and_pool, "--audits", 5, "--json", input="y\n" * 9)
    audit = json.loads(result.stdout)["audit"]
    assert (audit["count"], audit["error_count"]) == (5, 0)
    assert audit["error_bound"] == pytest.approx(1 - 0.05 ** (1 / 5))


def test_a_contradiction_continues_with_a_slack(run, converged_table_and_pool):
    result = run("teach", *converged_table_and_pool, "--json", input="y\nn\ny\n")
    assert "contradicts the space" in result.stderr
    report = json.loads(result.stdout)
    assert (report["answer_count"], report["best"]["error_count"]) == (3, 1)
    assert vsframe.load("t.space.json").has_slack
