"""The page on the bundled data sets, written from their catalogue."""

import tomllib

from mlrefined_lib.data.bundled import FILES, load_dataset

from .api import plain_text


def datasets_markdown() -> str:
    """A section for each data set: its size, its target and its description."""
    catalogue = tomllib.loads((FILES / "catalogue.toml").read_text(encoding="utf-8"))
    blocks = []
    for name in (name for name, entry in catalogue.items() if "part_of" not in entry):
        data = load_dataset(name)
        P, N = data.X.shape
        blocks.append(f"## {name}")
        blocks.append(
            f"**{P:,} points, {N:,} features.** The target is `{data.target}`: {data.task}."
        )
        blocks += map(plain_text, data.description.split("\n\n"))
    return "\n\n".join(blocks)
