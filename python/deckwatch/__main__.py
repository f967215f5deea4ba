"""`python -m deckwatch`."""

import sys

from ._command import main

sys.exit(main())
