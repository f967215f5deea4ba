"""Records the public API of what is built. `make api` builds first."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.api import record
from tests.api.listers import LISTERS


def main() -> str | None:
    parser = argparse.ArgumentParser(prog="python -m tests.api", description=__doc__)
    parser.add_argument("--force", action="store_true", help="drop the lines that are gone")
    parser.add_argument("--only", action="append", choices=LISTERS, help="one language")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        complaints = [
            record.of(language).update(LISTERS[language](Path(scratch)), force=arguments.force)
            for language in arguments.only or LISTERS
        ]
    return "\n\n".join(filter(None, complaints)) or None


if __name__ == "__main__":
    sys.exit(main())
