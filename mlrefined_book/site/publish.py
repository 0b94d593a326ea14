"""Moving a finished site into the reader's folder, where other files are not ours to touch."""

from collections.abc import Iterable
from pathlib import Path

from mlrefined_lib.core.files import write_whole

from ..classroom.manifest import files_in, fingerprint, read_manifest, write_manifest

MANIFEST = ".mlrefined-book.json"


def check_room(folder: Path, names: Iterable[str]) -> None:
    """Refuse to go on if writing these files would destroy one that no build of ours made."""
    ours = read_manifest(folder / MANIFEST)
    for name in names:
        file = folder / name
        blocking = [parent for parent in file.parents if parent.is_file()]
        if blocking or (file.exists() and name not in ours):
            raise FileExistsError(
                f"{(blocking or [file])[0]} is in the way and is not part of the book: "
                "move it, or choose another folder with --out"
            )


def publish(site: Path, folder: Path) -> None:
    """Copy `site` into `folder`, and remove what is left there of an earlier build."""
    files = files_in(site)
    check_room(folder, files)
    earlier = read_manifest(folder / MANIFEST)
    current = {name: fingerprint(file.read_bytes()) for name, file in files.items()}
    write_manifest(folder / MANIFEST, earlier | current)  # an interruption leaves no file unowned
    for name in earlier.keys() - current.keys():
        (folder / name).unlink(missing_ok=True)
    for name, file in files.items():
        write_whole(folder / name, file.read_bytes())
    (folder / ".nojekyll").touch()  # or GitHub Pages would drop _static/
    write_manifest(folder / MANIFEST, current)
