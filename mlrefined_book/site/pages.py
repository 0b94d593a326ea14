"""Turning the staged sources into web pages, with Jupyter Book's configuration of Sphinx."""

import io
import os
import re
import sys
from pathlib import Path
from typing import Any

from jupyter_book.config import get_final_config
from sphinx.application import Sphinx
from sphinx.errors import SphinxError
from sphinx.util.console import strip_colors
from sphinx.util.docutils import docutils_namespace, patch_docutils


def write_pages(stage: Path, site: Path, config: Path, settings: dict[str, Any]) -> list[str]:
    """Build the pages in `stage` into `site`. Show Sphinx's warnings, and return them."""
    overrides = {
        "latex_individualpages": False,
        "external_toc_path": str(stage / "_toc.yml"),
        "nb_execution_mode": "off",
    }
    options, _ = get_final_config(
        user_yaml=config, cli_config=overrides | settings, sourcedir=stage
    )
    for unused in ("sphinx_thebe", "sphinx_comments"):  # both add scripts that want the network
        options["extensions"].remove(unused)
    del options["comments_config"]

    log = io.StringIO()
    try:
        with patch_docutils(), docutils_namespace():
            app = Sphinx(stage, None, site, site.parent / "doctrees", "html", options, None, log)
            app.build(force_all=True)
    except SphinxError as error:
        raise ValueError(f"the pages could not be built: {error}") from error
    report = strip_colors(log.getvalue()).replace(f"{stage}{os.sep}", "")
    report = re.sub(r"\.ipynb:(\d+)\d{4}:", r".ipynb, cell \1:", report)  # MyST-NB's line numbers
    print(report, end="", file=sys.stderr, flush=True)
    return [line for line in report.splitlines() if line.strip()]
