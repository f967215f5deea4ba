"""Compares a reply with what a scenario expects."""

ABSENT = "<absent>"


def mismatches(expected, actual, place="reply"):
    """Yields each difference. A mapping may have more keys than expected; a list may not."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            yield from mismatches(value, actual.get(key, ABSENT), f"{place}.{key}")
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, pair in enumerate(zip(expected, actual, strict=True)):
            yield from mismatches(*pair, f"{place}[{index}]")
    elif place == "reply.error.message" and expected in actual:
        return
    elif type(expected) is not type(actual) or expected != actual:
        yield f"{place} is {actual!r}, not {expected!r}"
