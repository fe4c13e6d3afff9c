"""List-Then-Eliminate (Mitchell, Table 2.4): the version space by its definition."""

from collections.abc import Iterable

from vsframe.algorithms.boundary import Boundary
from vsframe.data.dataset import Dataset
from vsframe.language.incomplete import fits_row
from vsframe.language.protocol import H, HypothesisLanguage
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint


def run_list_then_eliminate(
    language: HypothesisLanguage[H], hypotheses: Iterable[H], data: Dataset
) -> Boundary[H]:
    """Return those of `hypotheses`, all that `language` has, that fit every row of `data`."""
    with track_task("Listing every hypothesis"):
        version_space = list(hypotheses)
        for x, label, _ in data:
            checkpoint()
            version_space = [h for h in version_space if fits_row(language, h, x, label)]
    return Boundary(version_space)
