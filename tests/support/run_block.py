"""Runs a file as the main program, allowing top-level `await`: `python run_block.py FILE`."""

import ast
import asyncio
import sys
import types
from pathlib import Path

if __name__ == "__main__":
    path = Path(sys.argv.pop(1))
    sys.path[0] = str(path.parent)
    code = compile(path.read_bytes(), path, "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    # Dataclasses and pydantic resolve annotations through `sys.modules`.
    launcher, sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
    if coroutine := eval(code, vars(sys.modules["__main__"])):
        asyncio.run(coroutine)
