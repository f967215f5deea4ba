"""Every public name keeps working, and none becomes public by accident."""

import pytest

from tests.api import record
from tests.api.listers import LISTERS


@pytest.fixture(scope="module", params=LISTERS)
def language(request):
    return request.param


@pytest.fixture(scope="module")
def listing(language, tmp_path_factory):
    return LISTERS[language](tmp_path_factory.getbasetemp())


def test_nothing_public_is_removed_or_changed(language, listing):
    if complaint := record.of(language).broken_by(listing):
        pytest.fail(complaint, pytrace=False)


def test_everything_public_is_recorded(language, listing):
    if complaint := record.of(language).missing_from(listing):
        pytest.fail(complaint, pytrace=False)
