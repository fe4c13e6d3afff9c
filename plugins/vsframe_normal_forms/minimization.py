"""Two-level minimization: from a union of base terms to a formula with few literals."""

import math
from collections.abc import Sequence

import vsframe
from vsframe import bitset
from vsframe_normal_forms.constraints import iter_with_checkpoints
from vsframe_normal_forms.regions import make_region
from vsframe_normal_forms.terms import Term, TermIndex, select_by_mask

_MAX_EXACT_LITERALS = 40
_MAX_EXACT_STEPS = 20_000


def count_literals(terms: Sequence[Term]) -> int:
    return sum(map(len, terms))


def minimize_formula(index: TermIndex, mask: int) -> list[Term]:
    """Return irredundant prime terms whose union is that of the closed `mask`.

    They have the fewest literals possible, unless proving so takes over a fixed number of steps.
    """
    if mask in (0, index.all_terms):
        return [()] if mask else []
    terms = _find_irredundant_cover(index, mask)
    attributes = sorted({index.attribute_of[abs(literal)] for term in terms for literal in term})
    if len(attributes) < count_literals(terms) <= _MAX_EXACT_LITERALS:
        primes = _list_prime_terms(index, mask, attributes)
        if len(primes) > len(terms):
            terms = _find_minimum_cover(index, primes, count_literals(terms)) or terms
    return sorted(terms, key=_get_sort_key)


def _get_sort_key(term: Term) -> tuple[int, list[tuple[int, bool]]]:
    return len(term), [(abs(literal), literal > 0) for literal in term]


def _find_irredundant_cover(index: TermIndex, mask: int) -> list[Term]:
    """Expand each base term to a prime one, then drop the redundant ones from the smallest up."""
    primes, visited = [], set[Term]()
    for term in iter_with_checkpoints(select_by_mask(index.terms, mask)):
        while term not in visited:
            visited.add(term)
            if (expanded := _find_expansion(index, mask, term)) is None:
                primes.append(term)
            else:
                term = expanded
    primes.sort(key=lambda term: (-_count_instances(index, term), _get_sort_key(term)))
    return make_region(index, 0, primes).remove_redundant_terms()


def _count_instances(index: TermIndex, term: Term) -> int:
    sizes = [index.sizes[index.attribute_of[abs(literal)]] for literal in term]
    kept_counts = [
        1 if literal > 0 else size - 1 for literal, size in zip(term, sizes, strict=True)
    ]
    return index.instance_count // math.prod(sizes) * math.prod(kept_counts)


def _find_expansion(index: TermIndex, mask: int, term: Term) -> Term | None:
    """Return a term inside `mask` that drops a literal of `term`, or replaces an = by a ≠."""
    outside_masks = []
    for i in range(len(term)):
        shorter = term[:i] + term[i + 1 :]
        if not (outside := index.expand_term(shorter) & ~mask):
            return shorter
        outside_masks.append(outside)
    for i, (literal, outside) in enumerate(zip(term, outside_masks, strict=True)):
        if literal > 0 and index.sizes[a := index.attribute_of[literal]] > 2:
            # A ≠ will do if only one value of the attribute leads outside.
            outside &= index.on_attribute[a]
            other = next(v for v in index.terms[outside.bit_length() - 1] if v in index.literals[a])
            if not outside & index.implying[-other]:
                return (*term[:i], -other, *term[i + 1 :])
    return None


def _list_prime_terms(index: TermIndex, mask: int, attributes: Sequence[int]) -> list[Term]:
    """Return all the prime terms of `mask`, which depends on `attributes`; none if that is slow."""
    tests = [index.list_tests(a) for a in attributes]
    primes, step_count = [], 0
    stack: list[tuple[Term, int, int]] = [((), index.all_terms, 0)]
    while stack:
        prefix, prefix_mask, start = stack.pop()
        for position in range(start, len(tests)):
            if (step_count := step_count + len(tests[position])) > _MAX_EXACT_STEPS:
                return []
            for literal in tests[position]:
                term, term_mask = (*prefix, literal), prefix_mask & index.implying[literal]
                if (shared := term_mask & mask) == term_mask:
                    if _find_expansion(index, mask, term) is None:
                        primes.append(term)
                elif shared and len(term) < index.k:
                    stack.append((term, term_mask, position + 1))
    return primes


def _find_minimum_cover(index: TermIndex, primes: Sequence[Term], cutoff: int) -> list[Term] | None:
    """Return `primes` with the same union and the fewest literals, if that is below `cutoff`.

    This is an implicit hitting set search: each instance that a candidate leaves uncovered becomes
    the constraint that one of the primes that cover it is chosen.
    """
    primes = sorted(primes, key=_get_sort_key)
    constraints: list[int] = []
    best, stack = None, [(0, 0, 0)]
    for step_count in range(_MAX_EXACT_STEPS // 10):
        if not stack:
            break
        if step_count % 64 == 63:
            vsframe.checkpoint()
        chosen, rejected, cost = stack.pop()
        unmet = sorted((c & ~rejected for c in constraints if not c & chosen), key=int.bit_count)
        if not all(unmet) or cost + _bound_cover_cost(primes, unmet) >= cutoff:
            continue
        if unmet:
            choices = unmet[0]
            while choices:
                term_index = choices.bit_length() - 1
                choices ^= 1 << term_index
                cost_with_term = cost + len(primes[term_index])
                stack.append((chosen | 1 << term_index, rejected | choices, cost_with_term))
            continue
        terms = list(select_by_mask(primes, chosen))
        region = make_region(index, 0, terms)
        uncovered = (region.find_uncovered_completion(prime) for prime in primes)
        if (instance := next(filter(None, uncovered), None)) is None:
            best, cutoff = region.remove_redundant_terms(), cost
        else:
            constraints.append(sum(1 << i for i, t in enumerate(primes) if _covers(t, instance)))
            stack.append((chosen, rejected, cost))
    return best


def _covers(term: Term, instance: Term) -> bool:
    return all((abs(literal) in instance) == (literal > 0) for literal in term)


def _bound_cover_cost(primes: Sequence[Term], constraints: Sequence[int]) -> int:
    """Sum the shortest term of some disjoint `constraints`. `primes` are sorted by length."""
    used = cost = 0
    for constraint in constraints:
        if not constraint & used:
            used |= constraint
            cost += len(primes[next(bitset.iter_elements(constraint))])
    return cost
