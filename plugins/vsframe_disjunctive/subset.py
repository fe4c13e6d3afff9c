"""Finite sets of instances and their complements, which are closed under `~`, `&` and `|`."""

from collections.abc import Iterable
from functools import cached_property

from attrs import field, frozen

from vsframe import Instance, notation
from vsframe_disjunctive.rows import Domain, OverlapIndex


@frozen(repr=False)
class Subset:
    """The `listed` instances or, if `negated`, all the others. Build one with `Subset.of`."""

    listed: frozenset[Instance]
    negated: bool
    domain: Domain = field(eq=False)

    @classmethod
    def of(cls, domain: Domain, instances: Iterable[Instance], negated: bool = False) -> "Subset":
        """Return the canonical form: in a finite `domain`, the one that lists fewer instances."""
        listed = frozenset(instances)
        if (2 * len(listed), negated) > (domain.instance_count, False):
            listed, negated = frozenset(domain.iter_instances()) - listed, not negated
        return cls(listed, negated, domain)

    def __contains__(self, x: Instance) -> bool:
        return (x in self.listed) != self.negated

    def fits_row(self, x: Instance, label: bool) -> bool:
        """Return whether the set gives `label` to `x`, or to some completion of it."""
        if not self.domain.list_missing(x):
            return (x in self) == label
        listed_count = self._listed_index.find_contained(x).bit_count()
        if label != self.negated:
            return listed_count > 0
        return listed_count < self.domain.count_completions(x)

    @cached_property
    def _listed_index(self) -> OverlapIndex:
        return OverlapIndex(self.domain, list(self.listed))

    def __invert__(self) -> "Subset":
        return Subset.of(self.domain, self.listed, not self.negated)

    def __and__(self, other: "Subset") -> "Subset":
        if self.negated and other.negated:
            return Subset.of(self.domain, self.listed | other.listed, negated=True)
        a, b = (other, self) if self.negated else (self, other)
        return Subset.of(self.domain, a.listed - b.listed if b.negated else a.listed & b.listed)

    def __or__(self, other: "Subset") -> "Subset":
        if not self.negated and not other.negated:
            return Subset.of(self.domain, self.listed | other.listed)
        a, b = (self, other) if self.negated else (other, self)
        excluded = a.listed & b.listed if b.negated else a.listed - b.listed
        return Subset.of(self.domain, excluded, negated=True)

    def __ge__(self, other: "Subset") -> bool:
        if self.negated == other.negated:
            return self.listed <= other.listed if self.negated else self.listed >= other.listed
        # A negated set has over half of the instances, and any other has at most half.
        return self.negated and self.listed.isdisjoint(other.listed)

    def list_sorted(self) -> list[Instance]:
        return sorted(self.listed, key=repr)

    def __repr__(self) -> str:
        if not self.listed:
            return "everything" if self.negated else "nothing"
        disjunction = " ∨ ".join(map(notation.describe_instance, self.list_sorted()))
        return f"¬({disjunction})" if self.negated else disjunction
