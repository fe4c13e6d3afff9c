from tests.render.factories import read_table_rows, write_csv
from tests.trees.reference import make_random_table
from vsframe.render.html import tree as tree_page


def test_page_has_the_scores_rules_and_figures(open_report, examples):
    table = examples / "playtennis.csv"
    page = open_report("tree", table, "--test", table, "--cv", 2)
    text, rows = page.locator("main").inner_text(), read_table_rows(page)
    assert "Test: 14 of 14 rows right" in text
    assert "2-fold cross-validation" in text
    assert ["No", "5", "0"] in rows
    assert ["1", "IF Outlook = Overcast THEN Yes", "4", "100.0%"] in rows
    assert page.locator("svg").count() == 2
    for expected in ("PlayTennis", "--criterion gain-ratio", "--min-cases 2", "--cv 2"):
        assert expected in text


def test_rule_list_page_says_what_the_terminal_says(open_report, run, tmp_path, monkeypatch):
    monkeypatch.setattr(tree_page, "_MAX_RULES", 3)
    for seed, name in enumerate(("grow.csv", "check.csv")):
        data = make_random_table(seed, rows=90)
        rows = [(*x, label) for x, label in zip(data.instances, data.labels.tolist(), strict=True)]
        write_csv(tmp_path / name, [(*data.schema.names, "kind"), *rows])
    command = ["tree", tmp_path / "grow.csv", "--method", "id3", "--prune", "rules"]
    command += ["--validation", 0.2, "--test", tmp_path / "check.csv", "--cv", 2, "--limit", 2]
    lines = run(*command).stdout.splitlines()
    text = open_report(*command).locator("main").inner_text()

    (default_rule,) = [line[line.index("OTHERWISE") :] for line in lines if "OTHERWISE" in line]
    scores = [line for line in lines if " right (" in line]
    (held_out,) = [line for line in lines if line.startswith("Held out 18 of 90 rows")]
    assert ["That is the rule list" in line for line in scores] == [True] * 3
    assert "the tree as grown gets" in scores[0]
    for expected in (default_rule, *scores, held_out, "grow.csv", "check.csv", "--prune rules"):
        assert expected in text
    assert "Showing the first 2 and the last of" in text
    assert "The chart is of the tree as grown" in text
