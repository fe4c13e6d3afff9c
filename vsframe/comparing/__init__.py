"""Which bias suits the data, and what it costs: a ranking, and learning curves."""

from vsframe.comparing.experiment import InterruptedComparisonWarning
from vsframe.comparing.language_ranking import rank_languages
from vsframe.comparing.learner_spec import BASELINES
from vsframe.comparing.learning_curves import compare
from vsframe.comparing.partitions import learn_partitions
from vsframe.comparing.results import (
    SHARES,
    VOTES,
    Bias,
    BiasMatrix,
    Comparison,
    Curve,
    Mean,
    Point,
    RankedLearner,
    Ranking,
)
from vsframe.comparing.statistics import sample_bound
from vsframe.comparing.synthetic_targets import compare_targets
from vsframe.runtime.parallel import WorkerFailure

__all__ = [
    "BASELINES",
    "SHARES",
    "VOTES",
    "Bias",
    "BiasMatrix",
    "Comparison",
    "Curve",
    "InterruptedComparisonWarning",
    "Mean",
    "Point",
    "RankedLearner",
    "Ranking",
    "WorkerFailure",
    "compare",
    "compare_targets",
    "learn_partitions",
    "rank_languages",
    "sample_bound",
]
