"""Starting Chromium, which prints the book and runs its browser tests."""

import os
import shutil
from pathlib import Path

from playwright.sync_api import Browser, Error, Playwright

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")


def launch_chromium(playwright: Playwright) -> Browser:
    """Start the browser named by MLREFINED_CHROMIUM, else one on PATH, else Playwright's own."""
    on_path = next(filter(None, map(shutil.which, PROGRAMS)), None)
    program = os.environ.get("MLREFINED_CHROMIUM") or on_path or playwright.chromium.executable_path
    if not Path(program).is_file():
        raise FileNotFoundError(
            "Chromium is missing: install it with `apt-get install chromium` or `playwright "
            "install chromium`, or set MLREFINED_CHROMIUM to the path of Chrome or Edge"
        )
    try:
        return playwright.chromium.launch(executable_path=program)
    except Error as error:
        raise OSError(f"{program} did not start: {error.message.splitlines()[0]}") from error
