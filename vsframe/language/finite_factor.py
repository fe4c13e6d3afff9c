"""A factor from a list of named sets of values, which need not form a lattice."""

from collections.abc import Iterable, Mapping
from typing import Any

from vsframe.data.attributes import Attribute
from vsframe.errors import BadInput
from vsframe.language.factor import ANY, EMPTY, Factor, listed_values
from vsframe.language.notation import unquote


class FiniteFactor(Factor):
    """The constraints on `attribute` are its single values, the named `groups` of them, and `ANY`.

    Groups may overlap. Of names that stand for the same values, the first is the canonical one.
    """

    def __init__(self, attribute: Attribute, groups: Mapping[Any, Iterable[Any]]) -> None:
        super().__init__(attribute)
        values = listed_values(attribute)
        self._sets: dict[Any, frozenset[Any]] = {ANY: frozenset(values)}
        self._sets |= {value: frozenset([value]) for value in values}
        self._sets |= {name: frozenset(members) for name, members in groups.items()}
        self._names: dict[frozenset[Any], Any] = {}
        for name, members in self._sets.items():
            if not members or not members <= self._sets[ANY]:
                raise BadInput(
                    f"Group {name!r} must hold values of {attribute.name}, and no others."
                )
            self._names.setdefault(members, name)
        proper = [members for members in self._names if len(members) > 1]
        self.is_lattice = all(not a & b or a & b in self._names for a in proper for b in proper)

    def least(self, value: Any) -> Any:
        return self._names[self._sets[value]]

    def allows(self, c: Any, value: Any) -> bool:
        return value in self._sets[c]

    def includes(self, a: Any, b: Any) -> bool:
        return self._sets[a] >= self._sets[b]

    def generalize(self, c: Any, value: Any) -> list[Any]:
        return self._find_minimal_supersets(self._sets[c] | {value})

    def join(self, a: Any, b: Any) -> Any:
        (join,) = self._find_minimal_supersets(self._sets[a] | self._sets[b])
        return join

    def meet(self, a: Any, b: Any) -> Any:
        common = self._sets[a] & self._sets[b]
        return self._names[common] if common else EMPTY

    def without(self, c: Any, value: Any) -> list[Any]:
        subsets = [s for s in self._names if s <= self._sets[c] and value not in s]
        return [self._names[s] for s in subsets if not any(s < other for other in subsets)]

    def count(self) -> int:
        return len(self._names)

    def constraints(self) -> list[Any]:
        return list(self._names.values())

    def parse(self, text: str) -> Any:
        return self.least(unquote(text, (name for name in self._sets if name is not ANY)))

    def _find_minimal_supersets(self, values: frozenset[Any]) -> list[Any]:
        supersets = [s for s in self._names if s >= values]
        return [self._names[s] for s in supersets if not any(other < s for other in supersets)]
