"""The API reference: autodoc's entry for each public name, under the heading for its module."""

import inspect
import re
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.ext import napoleon
from sphinx.ext.napoleon.docstring import GoogleDocstring

import mlrefined_lib

# A name is listed under the first heading that has its module.
GROUPS = {
    "Data": ("core.dataset", "data", "tables"),
    "Selection methods": ("selection",),
    "What a method returns": ("core.path", "core.step"),
    "Judging a selection": ("assessment",),
    "From a table to a model": ("report",),
    "Learners": ("learners",),
    "Costs, penalties and normalising": ("core",),
    "Optimisers": ("optimize",),
    "Figures": ("figures",),
    "In class": ("check",),
    "With other libraries": ("",),
}
# Attributes are listed as arguments are, and in "Returns" no words are taken for a type.
GOOGLE_STYLE: Any = napoleon.Config(
    napoleon_custom_sections=[("Attributes", "params_style"), "Returns"]
)
CODE = re.compile(r"(^ *>>> (?:.+\n?)+|`+[^`]+`+)", re.MULTILINE)
FORMULA = re.compile(r"(^\S.*\n\n)((?: .*\n?)+)", re.MULTILINE)


def setup(app: Sphinx) -> dict[str, Any]:
    """Called by Sphinx."""
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("config-inited", _configure)
    app.connect("autodoc-process-docstring", _convert)
    app.connect("autodoc-skip-member", _skip_generated)
    app.connect("object-description-transform", _add_short_anchor)
    return {"parallel_read_safe": True}


def api_markdown() -> str:
    """One section for each group of public names."""
    groups: dict[str, list[str]] = {heading: [] for heading in GROUPS}
    for name in sorted(vars(mlrefined_lib)["__all__"], key=str.casefold):
        thing = getattr(mlrefined_lib, name)
        module = thing.__module__.partition(".")[2]
        heading = next(heading for heading in GROUPS if module.startswith(GROUPS[heading]))
        kind, options = ("class", "\n   :members:") if inspect.isclass(thing) else ("function", "")
        groups[heading].append(
            f"```{{eval-rst}}\n.. auto{kind}:: mlrefined_lib.{name}{options}\n```"
        )
    return "\n\n".join(
        "\n\n".join([f"## {heading}", *entries]) for heading, entries in groups.items() if entries
    )


def docstring_rst(docstring: str) -> list[str]:
    """The lines of a Google-style docstring in which only backticks and indenting are markup."""
    pieces = FORMULA.split(docstring)
    pieces[::3] = map(_escaped, pieces[::3])
    pieces[1::3] = [f"{_escaped(introduction)}::\n\n" for introduction in pieces[1::3]]
    return GoogleDocstring("".join(pieces), GOOGLE_STYLE, what="function").lines()


def _escaped(text: str) -> str:
    """Escape what a formula such as |w| * x_p would turn into, and show "l1" as code."""
    pieces = CODE.split(text)
    for n in range(0, len(pieces), 2):
        escaped = re.sub(r"[\\*|]|_\b", r"\\\g<0>", pieces[n])
        pieces[n] = re.sub(r'(?<!\S)"[\w-]+"(?=[\s.,;:)]|$)', r"`\g<0>`", escaped)
    return "".join(pieces)


def _configure(app: Sphinx, config: Config) -> None:
    config.default_role = "literal"
    config.add_module_names = False
    config.autodoc_typehints = "none"
    config.autodoc_member_order = "bysource"
    config.autodoc_inherit_docstrings = False


def _convert(app: Sphinx, what: str, name: str, obj: Any, options: Any, lines: list[str]) -> None:
    if name.startswith("mlrefined_lib."):
        lines[:] = [*docstring_rst("\n".join(lines)), ""]


def _skip_generated(app: Sphinx, what: str, name: str, *_: Any) -> bool | None:
    """scikit-learn adds methods such as set_fit_request to each of its subclasses."""
    return True if re.fullmatch(r"set_\w+_request", name) else None


def _add_short_anchor(app: Sphinx, domain: str, kind: str, content: nodes.Element) -> None:
    """An entry's address is api.html#Path.at_size, without the library's name."""
    for signature in content.parent.children:
        if isinstance(signature, addnodes.desc_signature) and signature.get("module"):
            signature["ids"].insert(0, signature["fullname"])
