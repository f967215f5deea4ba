"""Runs actionlint from conda-forge: `python -m tools.actionlint ARGUMENTS`."""

import os
import sys

from tools.conda import installed

if __name__ == "__main__":
    program = str(installed("actionlint", "actionlint") / "bin" / "actionlint")
    os.execv(program, [program, *sys.argv[1:]])
