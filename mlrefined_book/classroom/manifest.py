"""A record of the files that we wrote into someone's folder, to tell them from their own."""

import hashlib
import json
from pathlib import Path, PurePosixPath, PureWindowsPath

from mlrefined_lib.core.files import write_whole

FORMAT = 1


def fingerprint(content: bytes) -> str:
    """A short text that differs whenever the content does."""
    return hashlib.sha256(content).hexdigest()


def read_manifest(file: Path) -> dict[str, str]:
    """The fingerprint of each file that we wrote, by its path. Empty if we wrote none."""
    if not file.exists():
        return {}
    try:
        record = json.loads(file.read_bytes())
        version = record["format"]
        files = dict(record["files"]) if version == FORMAT else None
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{file} is damaged: delete it and try again") from error
    if files is None:
        raise ValueError(f"{file} was written by a newer mlrefined: upgrade, or use a new folder")
    for name in files:
        # Windows's rules are the wider ones: they know both kinds of slash, and drives.
        if PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
            raise ValueError(f"{file} lists {name}, outside its folder: delete it and try again")
    return files


def write_manifest(file: Path, files: dict[str, str]) -> None:
    """Record `files`, as `read_manifest` returns them."""
    record = {"format": FORMAT, "files": files}
    write_whole(file, json.dumps(record, indent=1, sort_keys=True).encode())


def files_in(folder: Path) -> dict[str, Path]:
    """Every file under `folder` by its path there, but for hidden files and caches."""
    found = {file.relative_to(folder).as_posix(): file for file in sorted(folder.rglob("*"))}
    return {
        name: file
        for name, file in found.items()
        if file.is_file()
        and not any(part.startswith((".", "__pycache__")) for part in PurePosixPath(name).parts)
    }
