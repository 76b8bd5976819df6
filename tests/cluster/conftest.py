"""The command, as tests/cli runs it."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))

from cli.conftest import headwater

__all__ = ["headwater"]
