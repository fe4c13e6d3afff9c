import csv
import io
import json
import subprocess
import sys

import pytest


def parse_json(result):
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def to_rows(hypotheses, names):
    return sorted([str(h.get(name, "?")) for name in names] for h in hypotheses)


@pytest.mark.parametrize("number", range(1, 39))
def test_real_lab_files(number, shared, run):
    directory = shared / "lab-files"
    entry = json.loads((directory / "manifest.json").read_text("utf-8"))[number - 1]
    result = run("learn", directory / entry["file"], *entry["options"], "--json", "--budget", 60)
    if number == 16:  # the manifest lets this one be refused
        assert (result.exit_code, "line 4 has 5 cells" in result.stderr) == (2, True)
        return
    report = parse_json(result)
    names = report["attributes"]
    assert len(names) == entry["attributes"]
    assert (report["positives"], report["negatives"]) == (entry["positives"], entry["negatives"])
    assert any(not name.isdigit() for name in names) == entry["header"]
    if "empty" in entry:
        assert (report["status"] == "empty", report["size"]) == (entry["empty"], entry["size"])
    for boundary in {"S", "G"} & set(entry):
        assert to_rows(report[boundary], names) == sorted(entry[boundary])


def test_it_says_what_was_read(run, examples):
    stderr = run("learn", examples / "playtennis.csv", "--ignore", "wind").stderr
    assert "14 rows, 3 attributes, target PlayTennis, positive Yes." in stderr
    assert "Ignored column Wind; left out column Day" in stderr


def test_a_dash_reads_standard_input(run, examples):
    table = examples / "enjoysport.csv"
    piped = run("learn", "-", "--json", input=table.read_bytes())
    assert parse_json(piped) == parse_json(run("learn", table, "--json"))


def test_a_schema_alone_is_the_space_of_no_examples(run, examples):
    assert (
        parse_json(run("learn", "--schema", examples / "enjoysport.toml", "--json"))["size"] == 973
    )
    assert run("learn").exit_code == 2


def test_incomplete_rows_are_left_out_with_their_columns(run):
    table = "a,b,c,label\nx,p,u,yes\n?,,u,no\n,q,v,no\ny,q,v,no"
    result = run("learn", "-", "--json", "--missing", "drop", input=table)
    assert parse_json(result)["negatives"] == 1
    assert "2 of 4 rows for missing cells (rows 2, 3), in a (2), b (1)." in result.stderr
    kept = run("learn", "-", "--json", "--missing", "value", input=table)
    assert (parse_json(kept)["negatives"], "missing cells" in kept.stderr) == (3, False)


def test_learning_goes_on_from_a_saved_space(run, examples, tmp_path):
    header, *rows = (examples / "enjoysport.csv").read_text().splitlines()
    saved = tmp_path / "saved.json"
    assert run("learn", "-", "--save", saved, input="\n".join([header, *rows[:2]])).exit_code == 0
    assert run("learn", saved, "-", "--save", saved, input="\n".join(rows[2:])).exit_code == 0
    whole = run("learn", examples / "enjoysport.csv", "--json")
    assert parse_json(run("learn", saved, "--json")) == parse_json(whole)
    refused = run("learn", saved, "--ignore", "Sky")
    assert (refused.exit_code, "Leave out --ignore" in refused.stderr) == (2, True)


def test_saving_never_replaces_a_table(run, examples, tmp_path):
    content = (examples / "enjoysport.csv").read_bytes()
    (table := tmp_path / "table.csv").write_bytes(content)
    assert run("learn", table, "--save", table).exit_code == 2
    assert table.read_bytes() == content


def test_a_saved_space_cannot_make_code_run(run, examples, tmp_path):
    saved, code, trace = tmp_path / "saved.json", tmp_path / "code.py", tmp_path / "ran"
    code.write_text(f"open({str(trace)!r}, 'w')\nclass Mine: ...")
    run("learn", examples / "enjoysport.csv", "--save", saved)
    saved.write_text(json.dumps(json.loads(saved.read_text()) | {"language": f"{code}:Mine"}))
    assert (run("learn", saved).exit_code, trace.exists()) == (2, False)


def test_classified_rows_are_safe_in_a_spreadsheet(run, examples):
    new = "=1+1,Warm,High,Strong,Warm,Same"
    result = run("classify", examples / "enjoysport.csv", "-", "--csv", input=new)
    assert list(csv.reader(io.StringIO(result.stdout)))[1][0] == "'=1+1"


@pytest.mark.parametrize("command", ["learn", "tree"])
@pytest.mark.parametrize("rows", [2, 6000])
def test_classified_rows_keep_their_ids(run, tmp_path, command, rows):
    train, saved, new = (tmp_path / name for name in ("train.csv", "saved.json", "new.csv"))
    train.write_text("sky,wind,go\nsun,weak,yes\nrain,weak,no\n")
    lines = (f"{i},weak,{i:06},no,sun,=A{i % 2}\n" for i in range(rows))
    new.write_text("id,wind,code,go,sky,note\n" + "".join(lines))
    run(command, train, "--save", saved)
    header, *written = csv.reader(io.StringIO(run("classify", saved, new, "--csv").stdout))
    assert header[:5] == ["id", "code", "note", "sky", "wind"]
    expected = [[str(i), f"{i:06}", f"'=A{i % 2}", "sun", "weak"] for i in range(rows)]
    assert [row[:5] for row in written] == expected


def test_a_plain_table_needs_no_heavy_library(examples):
    script = (
        "import sys; from vsframe import read_table; read_table(sys.argv[1]);"
        "print(*{'pandas', 'pyarrow', 'clevercsv', 'chardet', 'narwhals'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, examples / "enjoysport.csv"]
    assert subprocess.run(command, capture_output=True, check=True).stdout.strip() == b""


def test_new_words_are_reported(run, tmp_path):
    table, new, tree = (tmp_path / name for name in ("pets.csv", "new.csv", "tree.json"))
    table.write_text("fur,size,legs,pet\nsoft,small,4,yes\nrough,big,6,no")
    new.write_text("soft,smal,2,yes")
    note = f"New values in {new}: 'smal' in size.\n"
    assert run("tree", table, "--test", new, "--save", tree).stderr.count(note) == 1
    assert note in run("classify", table, new).stderr
    assert note in run("classify", tree, new).stderr
    assert "New values" not in run("classify", tree, table).stderr


@pytest.mark.parametrize(("wind", "is_reported"), [("Weak", False), ("Strnog", True)])
def test_a_column_s_second_value_is_expected(run, examples, wind, is_reported):
    row = f"Sunny,Warm,High,{wind},Warm,Same"
    stderr = run("classify", examples / "enjoysport.csv", "-", input=row).stderr
    assert (wind in stderr) == is_reported


@pytest.mark.parametrize("option", [("--ignore", "Wind"), ("--language", "interval")])
def test_a_saved_tree_refuses_options_that_it_would_ignore(run, examples, tmp_path, option):
    table, tree = examples / "playtennis.csv", tmp_path / "tree.json"
    run("tree", table, "--save", tree)
    result = run("classify", tree, table, *option)
    assert (result.exit_code, option[0] in result.stderr) == (2, True)
