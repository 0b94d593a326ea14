"""The page on the bundled data sets, written from their catalogue."""

import re
import tomllib

from mlrefined_lib.data.bundled import FILES, load_dataset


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
        blocks += map(_escaped, data.description.split("\n\n"))
    return "\n\n".join(blocks)


def _escaped(text: str) -> str:
    """Plain text as Markdown, with quoted names as code, and with no formula in $1000s."""
    pieces = re.split(r"(`[^`]+`|\"\w+\")", " ".join(text.split()))
    pieces[1::2] = [f"`{code}`" if code[0] == '"' else code for code in pieces[1::2]]
    pieces[::2] = [re.sub(r"[\\*_<>\[\]|$#&+-]", r"\\\g<0>", piece) for piece in pieces[::2]]
    return "".join(pieces)
