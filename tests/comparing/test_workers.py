"""Several processes, and a real Dask cluster on loopback, give the answer of one process."""

import sys

import dask.dataframe as dd
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import vsframe
from tests.comparing.factories import SCHEMA, make_table
from vsframe import BadInput, Dataset, compare, compare_targets, learn, learn_partitions
from vsframe.language.spec import resolve_language

DATA = make_table(5, 60)
FRAME = pd.DataFrame(DATA.instances, columns=SCHEMA.names).assign(label=DATA.is_positive())


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def count_executed_tasks(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.fixture(params=["processes", "cluster"])
def worker_options(request):
    if request.param == "processes":
        yield {"jobs": 2}
    else:
        client = request.getfixturevalue("client")
        before = count_executed_tasks(client)
        yield {"scheduler": client.scheduler.address}
        assert count_executed_tasks(client) > before


@pytest.fixture
def file_language(examples):
    return f"{examples.parent / 'two_conjunctions.py'}:TwoConjunctions"


def test_curves_do_not_depend_on_the_workers(worker_options, file_language):
    learners = [
        "conjunctive",
        "k-dnf",
        "k-dnf:k=0",
        "find-s",
        "c45",
        resolve_language(file_language),
    ]
    options = {"repeats": 3, "sizes": [2, 20], "seed": 4, "seconds": 0.5}
    expected = compare(DATA, learners, **options)
    assert compare(DATA, learners, **options, **worker_options) == expected
    assert list(expected.problems) == ["k-dnf:k=0"]
    assert "steps allowed" in expected.curves["k-dnf"].at(2).left_out


def test_the_matrix_does_not_depend_on_the_workers(worker_options):
    arguments = SCHEMA, "conjunctive,k-cnf", "conjunctive,id3"
    options = {"repeats": 2, "noise": 0.1, "queries": True}
    assert compare_targets(*arguments, **options, **worker_options) == compare_targets(
        *arguments, **options
    )


def test_partition_files_give_the_space_of_the_whole_table(worker_options, tmp_path):
    frame = FRAME.sort_values(["label", "a"])  # so that no part has every label or every value
    paths = [tmp_path / f"{n}.csv" for n in range(5)]
    for n, path in enumerate(paths):
        frame[12 * n : 12 * n + 12].to_csv(path, index=False)
    space, expected = learn_partitions(paths, **worker_options), learn(vsframe.read_table(frame))
    assert (space.S, space.G, space.size) == (expected.S, expected.G, expected.size)
    assert len(space.data) < len(frame)


@pytest.mark.parametrize("worker_options", ["cluster"], indirect=True)
def test_a_dask_frame_gives_the_space_of_the_whole_table(worker_options, file_language):
    space = learn_partitions(dd.from_pandas(FRAME, npartitions=4), file_language, **worker_options)
    expected = learn(vsframe.read_table(FRAME), file_language)
    assert space.size == expected.size > 0
    assert space.vote_many(SCHEMA.instances()) == expected.vote_many(SCHEMA.instances())


def test_the_command_prints_the_same_ranking_on_a_cluster(client, run, examples):
    command = "compare", examples / "playtennis.csv", "--learners", "id3,rote", "--repeats", 2
    local, remote = run(*command), run(*command, "--scheduler", client.scheduler.address)
    assert (
        remote.stdout.partition("Learning curves")[0]
        == local.stdout.partition("Learning curves")[0]
        != ""
    )


def test_rows_keep_their_numbers():
    xs, labels = list(DATA.instances), DATA.is_positive()
    labels[50] ^= True
    parts = [Dataset.from_rows(xs[n : n + 20], labels[n : n + 20], SCHEMA) for n in (0, 20, 40)]
    assert learn_partitions(parts).emptied_at == 51


def test_the_first_partitions_may_lack_the_concept():
    frame = FRAME.assign(label=FRAME.label.map({True: "cat", False: "ant"})).sort_values("label")
    space = learn_partitions([frame[:0], frame[:10], frame[10:]], positive="cat")
    assert space.G == learn(vsframe.read_table(frame, positive="cat")).G
    with pytest.raises(BadInput, match="no row has the label 'cow'"):
        learn_partitions([frame[:10], frame[10:]], positive="cow")


@pytest.mark.parametrize("partitions", [[], "table.csv", FRAME])
def test_other_inputs_than_partitions_are_refused(partitions):
    with pytest.raises(BadInput, match="partitions"):
        learn_partitions(partitions)


def test_an_unreachable_scheduler_is_bad_input(monkeypatch):
    def refuse(address, **_):
        raise OSError("Timed out")

    monkeypatch.setattr("distributed.Client", refuse)
    with pytest.raises(BadInput, match="No Dask scheduler answers at nowhere"):
        compare(DATA, "rote", scheduler="nowhere")


def test_a_scheduler_needs_the_cluster_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(vsframe.MissingDependency, match="cluster"):
        compare(DATA, "rote", scheduler="nowhere")
