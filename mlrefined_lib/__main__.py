"""`python -m mlrefined_lib` is the `mlrefined` command."""

import sys

from mlrefined_book.cli import main

if __name__ == "__main__":
    sys.exit(main())
