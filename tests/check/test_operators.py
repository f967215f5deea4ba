"""`check` finds each operator's bug, and is silent on its twin."""

import os

import pytest

from deckwatch.testing import check
from tests.check.operators import CASES

# `make soak` asks for 20, and then every case runs.
SEEDS = range(int(os.environ.get("DECKWATCH_CHECK_SEEDS", "1")))
QUICK = [
    "acts_only_on_a_modification",
    "child_is_never_updated",
    "child_is_not_watched",
    "clean_up_that_must_see_an_event",
    "counts_children_in_a_stale_cache",
    "create_guarded_by_the_status",
    "password_is_set_in_two_places",
    "password_kept_in_memory",
    "status_has_the_time_of_each_reconcile",
    "status_runs_ahead",
]
NAMES = list(CASES) if len(SEEDS) > 1 else QUICK


@pytest.mark.parametrize("name", NAMES)
async def test_the_bug_is_found(name):
    report = await check(**CASES[name].arguments(fixed=False))
    assert CASES[name].kind in [it.kind for it in report.findings], str(report)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", NAMES)
async def test_the_twin_has_no_finding(name, seed):
    report = await check(**CASES[name].arguments(fixed=True), seed=seed)
    report.raise_if_any()
    assert report.runs > 10
    assert report.untried == 0
