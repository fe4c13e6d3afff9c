"""Whether a language is a lattice, and a distributive one. Neither answer is a failure."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any

from attrs import evolve

from vsframe.algorithms.boundary import compute_boundary_from_opposite
from vsframe.data.schema import Instance
from vsframe.language.protocol import CORE_METHODS
from vsframe.laws import domains
from vsframe.laws.counterexample import format_values
from vsframe.laws.instrumented_language import InstrumentedLanguage
from vsframe.laws.report import Trait
from vsframe.laws.sample import HypothesisSample
from vsframe.laws.sampling import suppress_language_errors
from vsframe.runtime.timeout import checkpoint

_NOT_DISTRIBUTIVE = "meet(a, join(b, c)) ≠ join(meet(a, b), meet(a, c))"
_NO_JOIN = "a and b have several least upper bounds"
_MAX_CALLS = 50_000


def compute_order_properties(
    language: InstrumentedLanguage, samples: Sequence[HypothesisSample]
) -> tuple[Trait, Trait]:
    """Return the lattice and distributive traits of a `language` that passed on `samples`."""
    if not all(map(language.has_member, CORE_METHODS)):
        return (Trait(None, "it lacks the order or the operators"),) * 2
    lattice, distributive = _find_unbounded_pair(language), None
    if lattice is None and samples[0].is_exact:
        lattice, distributive = _compute_exact_properties(samples[0])
    elif lattice is None and language.has_member("join") and language.has_member("meet"):
        lattice = Trait(True, "join and meet obey the laws in the cases tried")
        distributive = _test_distributivity(language, samples)
    elif lattice is None:
        lattice = _find_pair_without_join(language, samples)
    if distributive is None:
        is_refuted = lattice.holds is False
        distributive = (
            Trait(False, "it is no lattice") if is_refuted else Trait(None, lattice.evidence)
        )
    return lattice, distributive


def _find_unbounded_pair(language: InstrumentedLanguage) -> Trait | None:
    for direction, relation in ((language.down, "above"), (language.up, "below")):
        with suppress_language_errors():
            if len(extremes := language.sort_hypotheses(direction.get_initial())) > 1:
                witness = format_values(language, {"a": extremes[0], "b": extremes[1]})
                return Trait(False, f"nothing is {relation} both a and b", witness)
    return None


def _compute_exact_properties(sample: HypothesisSample) -> tuple[Trait, Trait | None]:
    """Decide both from ≥ alone, with each set of hypotheses as a bitset.

    A finite order with a bottom is a lattice if every pair has a join. It is distributive if each
    a that is not the join of what is below it is below b or c whenever it is below their join.
    """
    language, hypotheses = sample.language, sample.hypotheses
    bit = {h: 1 << i for i, h in enumerate(hypotheses)}
    upper_sets = [sum(map(bit.__getitem__, sample.find_above(h))) for h in hypotheses]
    lower_sets = [sum(map(bit.__getitem__, sample.find_below(h))) for h in hypotheses]
    principal = set(lower_sets)
    irreducible = sum(1 << i for i, down in enumerate(lower_sets) if down ^ (1 << i) in principal)
    irreducibles_below = {
        up: down & irreducible for up, down in zip(upper_sets, lower_sets, strict=True)
    }
    distributive = None
    for i, j in combinations(range(len(hypotheses)), 2):
        if (joined := irreducibles_below.get(upper_sets[i] & upper_sets[j])) is None:
            bounds = sample.find_above(hypotheses[i]) & sample.find_above(hypotheses[j])
            least = [h for h in bounds if len(sample.find_below(h) & bounds) == 1]
            witness = {"a": hypotheses[i], "b": hypotheses[j], "bounds": least}
            return Trait(False, _NO_JOIN, format_values(language, witness)), None
        if distributive is None and (extra := joined & ~(lower_sets[i] | lower_sets[j])):
            witness = {
                "a": hypotheses[(extra & -extra).bit_length() - 1],
                "b": hypotheses[i],
                "c": hypotheses[j],
            }
            distributive = Trait(False, _NOT_DISTRIBUTIVE, format_values(language, witness))
    lattice = Trait(True, "every pair has a join and a meet")
    return lattice, distributive or Trait(True, "meet distributes over join in every triple")


def _test_distributivity(
    language: InstrumentedLanguage, samples: Sequence[HypothesisSample]
) -> Trait:
    join, meet = (partial(language.call_method, name) for name in ("join", "meet"))
    triple_count = 0
    for sample in samples:
        checkpoint()
        for a, b, c in domains.TRIPLES.generate(sample).arguments:
            with suppress_language_errors():
                if meet(a, join(b, c)) != join(meet(a, b), meet(a, c)):
                    witness = format_values(language, {"a": a, "b": b, "c": c})
                    return Trait(False, _NOT_DISTRIBUTIVE, witness)
                triple_count += 1
    return Trait(True, f"meet distributes over join in the {triple_count:,} triples tried")


def _find_pair_without_join(
    language: InstrumentedLanguage, samples: Sequence[HypothesisSample]
) -> Trait:
    """Search for an a with several least generalizations that cover a generating set of b."""
    language.call_limit = language.call_count + _MAX_CALLS
    for sample in samples:
        checkpoint()
        with suppress_language_errors():
            for b, xs in _iter_generating_sets(language, sample):
                for a in sample.hypotheses:
                    direction = evolve(language.up, get_initial=partial(list, [a]))
                    least = list(
                        compute_boundary_from_opposite(
                            language, direction, xs, language.most_general()
                        )
                    )
                    if len(least) > 1:
                        witness = format_values(language, {"a": a, "b": b, "bounds": least})
                        return Trait(False, _NO_JOIN, witness)
    return Trait(None, "it does not offer both join and meet, and no pair was found to lack them")


def _iter_generating_sets(
    language: InstrumentedLanguage, sample: HypothesisSample
) -> Iterator[tuple[Any, list[Instance]]]:
    """Yield each b with instances that a hypothesis covers if and only if it is above b."""
    for xs in (list(xs) for n in (1, 2) for xs in combinations(sample.instances[:6], n)):
        S = compute_boundary_from_opposite(language, language.up, xs, language.most_general())
        if len(S) == 1:
            yield S[0], xs
    if language.instances and not language.has_gaps:
        for b in sample.hypotheses[:6]:
            yield b, [x for x in language.instances if language.covers(b, x)]
