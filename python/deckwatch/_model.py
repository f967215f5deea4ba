"""Maps objects to the user's model."""

import dataclasses
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, TypeAlias, TypeVar

from . import _client_models, _core, _dataclasses, _pydantic
from ._calls import is_async
from ._errors import InvalidError
from ._logs import logger
from ._native import Object
from ._tasks import run_in_background

T = TypeVar("T")
Decode: TypeAlias = type[T] | Callable[[Object], T]
OnInvalid: TypeAlias = Callable[[Object, InvalidError], object]


class Model(Generic[T]):
    """Decodes on every read, so that the cache stays compact and no two readers share a value."""

    watch: _core.Watch
    """Set by the watch that it belongs to."""

    def __init__(self, decode: Decode[T], on_invalid: OnInvalid | None) -> None:
        self.decode = as_function(decode)
        self._name = getattr(decode, "__name__", "the model")
        self._on_invalid = on_invalid
        self.reports_misfits = on_invalid is not None

    def fit(self, obj: Object) -> tuple[T] | None:
        """The model in a tuple, or None if `obj` does not fit."""
        try:
            return (self.decode(obj),)
        except Exception as original:
            error = InvalidError(f"{obj.key} does not fit {self._name}: {cause_of(original)}")
            error.original = original
        # Outside the except block, so that no traceback chains the original and its data.
        if self.watch.report_misfit(obj):
            self._report(obj, error)
        return None

    def fitting(self, objects: Iterable[Object]) -> list[T]:
        return [fitted[0] for obj in objects if (fitted := self.fit(obj))]

    def _report(self, obj: Object, error: InvalidError) -> None:
        if self._on_invalid is None:
            logger.warning("%s; it is left out of the watch", error)
            return
        try:
            if inspect.isawaitable(result := self._on_invalid(obj, error)):
                run_in_background(result, f"on_invalid for {obj.key}")
        except Exception:
            logger.exception("on_invalid for %s failed", obj.key)


def model_for(decode: Decode[T] | None, on_invalid: OnInvalid | None) -> Model[T] | None:
    for name, value in ("decode", decode), ("on_invalid", on_invalid):
        if value is not None and not callable(value):
            raise InvalidError(f"bad option `{name}`: a {type(value).__name__} cannot be called")
    if is_async(decode):
        raise InvalidError("bad option `decode`: it cannot be async, since reads do not wait")
    return None if decode is None else Model(decode, on_invalid)


def decode(model: type[T], obj: Object | Mapping[str, Any]) -> T:
    """Read an object, such as a webhook's, as a dataclass, a pydantic model or a client's.

    If it does not fit, an `InvalidError` names the field.
    """
    if not isinstance(obj, Mapping):
        raise InvalidError(f"a {type(obj).__name__} is not an object to decode")
    function: Callable[[Any], T] = as_function(model)
    try:
        return function(obj)
    except Exception as original:
        name = obj.key if isinstance(obj, Object) else "the object"
        error = InvalidError(f"{name} does not fit {model.__name__}: {cause_of(original)}")
        error.original = original
    # Outside the except block, so that no traceback chains the original and its data.
    raise error


def as_function(decode: Any) -> Callable[[Object], Any]:
    if _client_models.is_class(decode):
        return lambda obj: _dataclasses.build(decode, obj)
    if hasattr(decode, "model_validate_json"):
        return lambda obj: _pydantic.build(decode, obj)
    if isinstance(decode, type) and dataclasses.is_dataclass(decode):
        try:
            _dataclasses.fields_of(decode)
        except NameError as error:
            raise InvalidError(f"bad option `decode`: {error}") from error
        return lambda obj: _dataclasses.build(decode, obj)
    function: Callable[[Object], Any] = decode
    return function


def cause_of(error: Exception) -> str:
    """What went wrong, without the exception's own text, which may quote a Secret."""
    if isinstance(error, _dataclasses.MisfitError):
        return str(error)
    if type(error).__module__.startswith("pydantic") and hasattr(error, "errors"):
        return _pydantic.problems_of(error)
    return f"decode raised {type(error).__name__}"
