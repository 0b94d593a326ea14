"""The worker's one entry: requests come in as JSON, and events go out as JSON."""

import json
from collections.abc import Callable
from typing import Any

from .session import Cell, Session


def serve(post: Callable[[str], object]) -> Callable[[str], None]:
    """The function that answers a request, by calling `post` with each event."""

    def send(event: dict[str, Any]) -> None:
        post(json.dumps(event))

    session = Session(send)

    def answer(text: str, file: Any = None) -> None:
        request = json.loads(text)
        session.run([Cell(**cell) for cell in request["cells"]], request["targets"])

    return answer
