"""The `regard` command, and `python -m regard`."""

import os
import sys
from pathlib import Path
from typing import NoReturn

from . import _native


def main() -> NoReturn:
    """Becomes the C++ program, which then has this process's signals and streams to itself."""
    os.execv(Path(_native.__file__).with_name("bin") / "regard", ["regard", *sys.argv[1:]])


if __name__ == "__main__":
    main()
