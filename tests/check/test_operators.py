"""`check` finds each operator's bug, and is silent on its twin."""

import os

import pytest

from deckwatch.testing import check
from tests.check.operators import CASES

# `make soak` asks for 20.
SEEDS = range(int(os.environ.get("DECKWATCH_CHECK_SEEDS", "1")))


@pytest.mark.parametrize("name", CASES)
async def test_the_bug_is_found(name):
    report = await check(**CASES[name].arguments(fixed=False))
    assert CASES[name].kind in [it.kind for it in report.findings], str(report)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", CASES)
async def test_the_twin_has_no_finding(name, seed):
    report = await check(**CASES[name].arguments(fixed=True), seed=seed)
    report.raise_if_any()
    assert report.runs > 10
    assert report.untried == 0
