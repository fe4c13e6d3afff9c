"""One wrong label always eliminates the true concept; tolerance recovers it.

Candidate Elimination keeps only the hypotheses that agree with every row. The true concept
disagrees with a wrong label, so it goes, whichever row that is. With many rows the space is then
empty. With few it is worse: the survivors can be unanimous and wrong.

A space that tolerates one error keeps every hypothesis that gets at most one row wrong. The true
concept is always among them, so whatever they agree on is right. The price is more abstention.
"""

import random
from collections import Counter
from itertools import product

from vsframe import Dataset, learn
from vsframe.demos import Findings
from vsframe.demos.days import DAYS, ENJOYSPORT


def run(seed: int) -> Findings:
    warm = [x for x in DAYS if x[1] == "Warm"]
    [target] = learn(Dataset.from_rows(warm, [True] * len(warm), ENJOYSPORT), "conjunctive").S
    days = random.Random(seed).sample(DAYS, len(DAYS))

    spaces, answers = [], []
    for rows, tolerate in product((6, 20), (0, 1)):
        seen, unseen = days[:rows], days[rows:]
        kept_count = empty_count = 0
        outcome_counts = Counter(right=0, wrong=0, abstained=0, empty=0)
        for flipped in seen:
            labels = [(x in warm) != (x == flipped) for x in seen]
            data = Dataset.from_rows(seen, labels, ENJOYSPORT)
            space = learn(data, "conjunctive", tolerate=tolerate)
            kept_count, empty_count = kept_count + (target in space), empty_count + space.is_empty
            for x in unseen:
                if space.is_empty:
                    outcome_counts["empty"] += 1
                elif (label := space.classify(x).label) is None:
                    outcome_counts["abstained"] += 1
                else:
                    outcome_counts["right" if label == (x in warm) else "wrong"] += 1
        case = {"rows": rows, "tolerate": tolerate}
        spaces.append({**case, "times kept": kept_count, "times empty": empty_count})
        answers.append(
            {**case, **{k: n / outcome_counts.total() for k, n in outcome_counts.items()}}
        )
    yield "Is 'AirTemp is Warm' kept, with each row's label flipped in turn?", spaces
    yield "Shares of the other days, by their unanimous answers", answers
