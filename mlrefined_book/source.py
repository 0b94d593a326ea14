"""A book's source: a folder that holds _config.yml, _toc.yml and chapters/."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def find_source(folder: Path | None = None) -> Path:
    """Check that `folder` is a book's source. Without one, give this book's own."""
    if folder is None:
        carried = PACKAGE / "_book"  # a wheel carries it here; in a checkout it is the root
        folder = carried if carried.is_dir() else PACKAGE.parent
    missing = [n for n in ("_config.yml", "_toc.yml", "chapters") if not (folder / n).exists()]
    if missing:
        raise ValueError(f"{folder} is not a book's source: it has no {' or '.join(missing)}")
    return folder.resolve()
