"""The worker's one entry: requests come in as JSON, and events go out as JSON."""

import json
from collections.abc import Callable
from typing import Any

from mlrefined_lib.core.progress import shown_by

from .output import ProgressBar
from .session import Cell, Session


def serve(post: Callable[[str], object]) -> Callable[..., None]:
    """The function that answers a request, by calling `post` with each event."""

    def send(event: dict[str, Any]) -> None:
        post(json.dumps(event))

    session = Session(send)

    def answer(text: str, read_file: Any = None) -> None:
        request = json.loads(text)
        with shown_by(ProgressBar(send)):
            if "cells" in request:
                session.run([Cell(**cell) for cell in request["cells"]], request["targets"])
            else:
                from . import own_file  # it imports most of the library

                send(own_file.answer(request, lambda: read_file().to_bytes()))

    return answer
