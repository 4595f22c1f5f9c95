"""GCC's torture tests and csmith's programs: a sample, and all of them under --long."""
import random

import pytest
from conftest import LONG, long_only

from c_judges import torture_sources
from c_suites import CSMITH_COUNTS, INT_BITS, outcomes, try_csmith, try_program, try_torture


def those(found, *kinds):
    return [f"{outcome.source}: {outcome.reason}" for outcome in found if outcome.kind in kinds]


@pytest.mark.parametrize("target", ["rv32im", "ember"])
def test_a_sample_of_torture(target):
    """Clang passes all of this sample, so the judge, whose library takes long, is not asked."""
    sample = random.Random(1).sample(torture_sources(), 20)
    found = outcomes(lambda source: try_program(target, source, "", ()), sample)
    assert those(found, "wrong", "refused") == []


@long_only
@pytest.mark.parametrize("target", ["rv32im", "ember"])
def test_all_of_torture(target):
    found = list(outcomes(lambda source: try_torture(target, source), torture_sources()))
    passed, refused = len(those(found, "passed")), len(those(found, "refused"))
    assert those(found, "wrong") == []
    assert passed > 1400 and refused <= 0.02 * (passed + refused)


@pytest.mark.parametrize("options", [[], ["-Os"], ["-O0"]], ids=str)
@pytest.mark.parametrize("target", INT_BITS)
def test_csmith(target, options):
    count = CSMITH_COUNTS[INT_BITS[target]] // (10 if options else 1) if LONG else 1
    seeds = range(1, 10 * count + 10)
    found = list(outcomes(lambda seed: try_csmith(target, seed, options), seeds, count))
    assert those(found, "wrong", "refused") == []
    assert len(those(found, "passed")) == count
