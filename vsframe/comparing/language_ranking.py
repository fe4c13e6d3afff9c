"""A quick ranking of the installed languages, for suggesting one."""

from contextlib import suppress

import numpy as np

from vsframe.comparing.accumulator import TrialAccumulator
from vsframe.comparing.best_fit_learner import BestFitLearner
from vsframe.comparing.ranking import build_ranking
from vsframe.comparing.results import Ranking
from vsframe.comparing.splits import build_task, encode_classes
from vsframe.comparing.trials import run_trials
from vsframe.data.dataset import Dataset
from vsframe.errors import BudgetSpent
from vsframe.language.registry import get_registry
from vsframe.language.spec import resolve_language
from vsframe.runtime.timeout import checkpoint, limit_time

MAX_SAMPLE_ROWS = 1500
MAX_REPEATS = 5


def rank_languages(data: Dataset) -> Ranking:
    """Rank the installed languages by the held-out accuracy of their best hypotheses on `data`.

    It uses a sample of at most `MAX_SAMPLE_ROWS` rows, and as many of `MAX_REPEATS` splits as the
    timeout allows. A language that has not finished one split by then is unranked.
    """
    data = encode_classes(data)
    sample = data.take(np.sort(np.random.default_rng(0).permutation(len(data))[:MAX_SAMPLE_ROWS]))
    task = build_task(sample, None, None, MAX_REPEATS, seed=0)
    size = len(task.splits[0].train)
    accumulators = {name: TrialAccumulator((size,)) for name in get_registry().factories}
    with suppress(BudgetSpent), limit_time():
        for index, split in enumerate(task.splits):
            for name, accumulator in accumulators.items():
                if accumulator.get_valid_sizes():
                    learner = BestFitLearner(resolve_language(name), is_quick=True)
                    run = run_trials(learner, split, [size], ranked_size=size)
                    checkpoint()  # a run that the deadline cut short does not count
                    accumulator.runs[index] = run
    return build_ranking(task, accumulators, size)
