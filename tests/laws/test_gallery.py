import pytest

from tests.laws import gallery
from tests.laws.factories import find_first_failure, run_law
from tests.laws.gallery import GALLERY, WEATHER, WIDE, Plain
from vsframe import BoundedErrorSolver, laws


class JoinsBadly(Plain):
    def join(self, a, b):
        return a and b and ("?", *b[1:]) if a != b else None

    def meet(self, a, b):
        return a


# These follow from the laws before them, so they are never the first to fail.
IMPLIED_LAWS = {
    "idempotent": JoinsBadly,
    "commutative": JoinsBadly,
    "associative": JoinsBadly,
    "absorbing": JoinsBadly,
    "boundaries_exact": gallery.AssumesTwoValues,
    "example_order_irrelevant": gallery.WidensOneAttribute,
    "target_survives": gallery.JumpsToTheTop,
    "unanimous_is_right": gallery.JumpsToTheTop,
}


@pytest.mark.parametrize(
    ("language", "schema", "expected"),
    GALLERY,
    ids=[f"{language.__name__}-{len(schema)}" for language, schema, _ in GALLERY],
)
def test_the_expected_law_is_the_first_to_fail(language, schema, expected):
    failure = find_first_failure(language(schema))
    assert failure is not None
    assert failure.law in expected.split("|"), str(failure)
    assert failure.error is None, str(failure)


@pytest.mark.parametrize(("name", "language"), IMPLIED_LAWS.items())
def test_the_implied_laws_can_fail_too(name, language):
    failure = run_law(language(WEATHER), name).failure
    assert failure is not None
    assert failure.error is None


def test_every_law_detects_a_fault():
    expected = {law for _, _, names in GALLERY for law in names.split("|")}
    assert expected | set(IMPLIED_LAWS) == {law.name for law in laws.LAWS}


@pytest.mark.parametrize(
    "language",
    [
        gallery.Traversable(WEATHER),
        Plain(WIDE),
        gallery.SolverOnly(WEATHER),
        gallery.build_bounded_variant(BoundedErrorSolver)(WEATHER),
    ],
    ids=["small", "wide", "solver-only", "optimizer-only"],
)
def test_the_base_languages_of_the_faults_pass(language):
    assert find_first_failure(language) is None
