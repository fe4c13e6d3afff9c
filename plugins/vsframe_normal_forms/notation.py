"""Writing literals, and parsing a formula of any shape into base terms."""

import json
import re
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from operator import and_, or_
from typing import Any, NamedTuple

from vsframe import AnythingBut, BadInput, notation
from vsframe_normal_forms.regions import InstanceSolver, SatRegion
from vsframe_normal_forms.terms import TermIndex

_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|!=|[()∧∨&|=≠]|(?:(?!!=)[^"()∧∨&|=≠])+|"')
_RESERVED = re.compile("[()∧&|=≠]")
_OPERATOR_SPELLINGS = {"&": "∧", "|": "∨", "!=": "≠"}
_MAX_NESTING = 100


class Test(NamedTuple):
    """A literal as it is shown."""

    name: str
    is_equality: bool
    value: Any

    def __str__(self) -> str:
        return f"{_quote(self.name)} {'=' if self.is_equality else '≠'} {_quote(self.value)}"


def decode_literal(index: TermIndex, literal: int) -> Test:
    """Return the test for `literal`. On an attribute with two values it is an equality."""
    a, is_equality = index.attribute_of[abs(literal)], literal > 0
    code = index.literals[a].index(abs(literal))
    if index.sizes[a] == 2 and not is_equality:
        code, is_equality = 1 - code, True
    value = index.schema[a].values[code]
    if isinstance(value, AnythingBut):
        value, is_equality = value.value, not is_equality
    return Test(index.schema[a].name, is_equality, value)


def _quote(value: Any) -> str:
    text = str(value)
    return json.dumps(text, ensure_ascii=False) if _RESERVED.search(text) else notation.quote(text)


class _Operation(NamedTuple):
    is_conjunction: bool
    operands: Sequence["_Expression"]


_Expression = _Operation | int


def parse_union(text: str, index: TermIndex, is_complemented: bool) -> int | None:
    """Return the closed mask for the formula `text`, or for its complement if `is_complemented`.

    Return `None` if that concept is not a union of base terms.
    """
    expression = _parse_expression(text, index)
    if is_complemented:
        expression = _negate(expression)
    if index.has_truth_tables:
        table = _evaluate(expression, index.literal_tables.__getitem__)
        mask = sum(1 << i for i, term in enumerate(index.term_tables) if not term & ~table)
        return mask if index.compute_union_table(mask) == table else None
    mask = _ExpressionRegion(index, expression).select_implied(index.all_terms)
    outside = SatRegion(index, mask, ()).solver
    return mask if outside.solve([_encode(expression, outside)]) is None else None


def _parse_expression(text: str, index: TermIndex) -> _Expression:
    """Parse by recursive descent. ∧ binds more tightly than ∨."""
    words = filter(None, map(str.strip, _TOKEN.findall(text)))
    tokens = [_OPERATOR_SPELLINGS.get(word, word) for word in words][::-1]
    syntax_error = BadInput(f"{text!r} is not a formula. Write it like (a = 1 & b != 2) | c = 3.")

    def accept_token(expected: str) -> bool:
        return bool(tokens and tokens[-1] == expected and tokens.pop())

    def parse_operation(operator: str, depth: int) -> _Expression:
        operands: list[_Expression] = []
        while not operands or accept_token(operator):
            operands.append(parse_operation("∧", depth) if operator == "∨" else parse_atom(depth))
        return _Operation(operator == "∧", operands) if len(operands) > 1 else operands[0]

    def parse_atom(depth: int) -> _Expression:
        if accept_token("("):
            if depth == _MAX_NESTING:
                raise BadInput(f"A formula may nest parentheses at most {_MAX_NESTING} deep.")
            expression = parse_operation("∨", depth + 1)
            if not accept_token(")"):
                raise syntax_error
            return expression
        if len(tokens) < 3 or tokens[-2] not in ("=", "≠"):
            raise syntax_error
        a = _find_choice_index(tokens.pop(), index.schema.names)
        sign = 1 if tokens.pop() == "=" else -1
        return sign * index.literals[a][_find_choice_index(tokens.pop(), index.schema[a].values)]

    expression = parse_operation("∨", 0)
    if tokens:
        raise syntax_error
    return expression


def _find_choice_index(word: str, choices: Sequence[Any]) -> int:
    spellings = list(map(_quote, choices))
    if word in spellings:
        return spellings.index(word)
    return list(choices).index(notation.unquote(word, choices))  # raises for an unknown word


def _negate(expression: _Expression) -> _Expression:
    if isinstance(expression, int):
        return -expression
    return _Operation(not expression.is_conjunction, list(map(_negate, expression.operands)))


def _evaluate(expression: _Expression, get_bits: Callable[[int], int]) -> int:
    if isinstance(expression, int):
        return get_bits(expression)
    operands = [_evaluate(operand, get_bits) for operand in expression.operands]
    return reduce(and_ if expression.is_conjunction else or_, operands)


def _encode(expression: _Expression, solver: InstanceSolver) -> int:
    """Return a literal of `solver` that implies `expression` (Plaisted and Greenbaum, 1986)."""
    if isinstance(expression, int):
        return expression
    operands = [_encode(operand, solver) for operand in expression.operands]
    (variable,) = solver.add_variables(1)
    clauses = [[operand] for operand in operands] if expression.is_conjunction else [operands]
    solver.add_clauses([-variable, *clause] for clause in clauses)
    return variable


class _ExpressionRegion(SatRegion):
    """The instances that satisfy an expression, for `select_implied`."""

    def __init__(self, index: TermIndex, expression: _Expression) -> None:
        super().__init__(index, 0, ())
        self._expression = expression

    @cached_property
    def solver(self) -> InstanceSolver:
        solver = InstanceSolver(self.index)
        solver.add_clauses([[_encode(_negate(self._expression), solver)]])
        return solver

    def _evaluate(self, get_bits: Callable[[int], int], selection: int) -> int:
        return selection & _evaluate(self._expression, get_bits)
