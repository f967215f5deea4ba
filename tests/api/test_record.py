"""What the record says about a listing, and when it takes one."""

import pytest

from tests.api.record import Record

RECORDED = "close()\nget(name)\n"


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "language.txt"
    path.write_text(RECORDED)
    return path


def test_a_removed_line_is_named_as_a_break(file):
    assert "breaks users' code:\n- close()\nRestore" in Record(file).broken_by({"get(name)"})
    assert not Record(file).missing_from({"get(name)"})


def test_a_changed_line_is_shown_before_and_after(file):
    assert "- get(name)\n+ get(key)\n" in Record(file).broken_by({"close()", "get(key)"})


def test_a_new_line_is_unrecorded_but_no_break(file):
    listing = {"close()", "get(name)", "list()"}
    assert "not recorded:\n+ list()\nHide" in Record(file).missing_from(listing)
    assert not Record(file).broken_by(listing)


def test_additions_are_recorded_in_order(file):
    assert not Record(file).update({"get(name)", "close()", "add()"})
    assert file.read_text() == "add()\n" + RECORDED


def test_a_line_is_dropped_only_by_force(file):
    assert "- close()" in Record(file).update({"get(name)", "list()"})
    assert file.read_text() == RECORDED
    assert not Record(file).update({"get(name)"}, force=True)
    assert file.read_text() == "get(name)\n"
