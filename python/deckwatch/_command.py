"""The `deckwatch` command. The core reads the arguments and prints; this loads the program."""

import asyncio
import contextlib
import importlib.machinery
import importlib.util
import inspect
import json
import logging
import sys
import traceback
from collections.abc import Awaitable, Callable
from pathlib import Path

from . import _core
from ._cluster import Cluster
from ._core import library
from ._error import Error
from ._errors import InvalidError
from ._running import _stopping_on_signals
from ._waiting import wait

Operate = Callable[[Cluster], Awaitable[object]]

_LEVELS = {
    "debug": logging.DEBUG,
    "info": logging.INFO,
    "warn": logging.WARNING,
    "error": logging.ERROR,
}
_NOT_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class _Lines(logging.Handler):
    def __init__(self, invocation: _core.Invocation) -> None:
        super().__init__()
        self._invocation = invocation

    def emit(self, record: logging.LogRecord) -> None:
        try:
            reached = [name for name, number in _LEVELS.items() if record.levelno >= number]
            fields = {
                name: value if isinstance(value, int | None) else str(value)
                for name, value in vars(record).items()
                if name not in _NOT_FIELDS
            }
            raised = record.exc_info[1] if record.exc_info else None
            trace = None if raised is None else "".join(traceback.format_exception(raised))
            level = reached[-1] if reached else "debug"
            self._invocation.write_log(level, record.getMessage(), json.dumps(fields), trace)
        except Exception:
            self.handleError(record)


def main() -> int:
    invocation = library.invoke("python", sys.argv[1:])
    if (code := invocation.exit_code()) is not None:
        return code
    least = min(number for name, number in _LEVELS.items() if invocation.shows_level(name))
    logging.basicConfig(level=least, handlers=[_Lines(invocation)])
    logging.captureWarnings(True)
    if invocation.prints_manifests():
        sys.stdout = sys.stderr
    try:
        operate = _load(Path(invocation.program_file()), invocation.program_function())
        asyncio.run(_call(invocation, operate))
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        trace = None if isinstance(error, Error) else traceback.format_exc()
        invocation.write_log("error", str(error) or repr(error), "{}", trace)
        return 1
    finally:
        invocation.close()
    return 0


def _load(path: Path, name: str) -> Operate:
    """Imports the file under its own name, so its neighbours import as they would in a script."""
    if not path.is_file():
        raise InvalidError(f"cannot load {path}: there is no such file")
    folder, parts = path.resolve().parent, [path.stem]
    while (folder / "__init__.py").is_file():
        folder, parts = folder.parent, [folder.name, *parts]
    sys.path.insert(0, str(folder))
    if len(parts) > 1:
        module = importlib.import_module(".".join(parts).removesuffix(".__init__"))
    else:
        # A file named operator.py must not displace the standard library's module.
        own_name = f"_program_{path.stem}" if path.stem in sys.modules else path.stem
        loader = importlib.machinery.SourceFileLoader(own_name, str(path.resolve()))
        spec = importlib.util.spec_from_file_location(own_name, loader.path, loader=loader)
        assert spec is not None
        module = sys.modules[own_name] = importlib.util.module_from_spec(spec)
        loader.exec_module(module)
    operate: Operate | None = getattr(module, name, None)
    if not callable(operate):
        raise InvalidError(f"cannot load {path}: it has no function `{name}`")
    return operate


async def _call(invocation: _core.Invocation, operate: Operate) -> None:
    cluster = Cluster(invocation.open_cluster())
    with contextlib.ExitStack() as stack:
        if not invocation.prints_manifests():
            stack.enter_context(_stopping_on_signals(invocation.stop))
        called = operate(cluster)
        if not inspect.isawaitable(called):
            raise InvalidError(f"`{invocation.program_function()}` must be an async function")
        program = asyncio.ensure_future(called)
        overdue = asyncio.ensure_future(wait(invocation.overdue()))
        await asyncio.wait([program, overdue], return_when=asyncio.FIRST_COMPLETED)
        if program.done():
            program.result()
        invocation.finish()
