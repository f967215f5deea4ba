"""Gives the server's answers as the models that a program works with."""

import functools
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ._errors import InvalidError
from ._kinds import kind_of
from ._logs import logger
from ._model import decode
from ._native import Object
from ._plain import is_model

M = TypeVar("M")
if TYPE_CHECKING:
    import typing_extensions

    T = typing_extensions.TypeVar("T", default=Object)
else:
    T = TypeVar("T")


class Typed(Generic[T]):
    """A handle whose answers are of the type that it was made for, if it was made for one."""

    _kind: str | type = ""

    def _read(self, answer: Object) -> T:
        read: T = read_as(self._kind, answer)
        return read

    def _written(self, given: object, answer: Object) -> Any:
        return as_given(given, answer) if is_model(given) else _after_write(self._kind, answer)


def read_as(kind: str | type, answer: Object | None) -> Any:
    """An answer of another kind, such as a Scale or a Status, stays an `Object`."""
    if answer is None or isinstance(kind, str):
        return answer
    declared, found = kind_of(kind), answer.get("kind")
    is_other = found == "Status" if declared is None else found not in (None, declared.kind)
    return answer if is_other else decode(kind, answer)


def as_given(given: object, answer: Object) -> Any:
    """The answer to a write, in the model that was written."""
    if not is_model(given):
        return answer
    model = type(given)
    try:
        return _after_write(model, answer)
    except InvalidError:
        if kind_of(model) is not None:
            raise
    # A class with no kind may be meant only for writing, and that has worked.
    _warn_once(model.__name__)
    return answer


def _after_write(kind: str | type, answer: Object) -> Any:
    try:
        return read_as(kind, answer)
    except InvalidError as misfit:
        error = InvalidError(f"the write was made, but its answer {misfit}")
        error.original = misfit.original
    raise error


@functools.cache
def _warn_once(name: str) -> None:
    logger.warning("the answer to a write does not fit %s, so it is given as an Object", name)
