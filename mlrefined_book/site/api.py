"""The API reference, written from the docstrings of the library's public names."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from typing import Any

import mlrefined_lib

# A name is listed under the first heading that has its module.
GROUPS = {
    "Data": ("core.dataset", "data", "tables"),
    "Selection methods": ("selection",),
    "What a method returns": ("core.path", "core.step"),
    "Judging a selection": ("assessment",),
    "Learners": ("learners",),
    "Costs, penalties and normalising": ("core",),
    "Optimisers": ("optimize",),
    "Figures": ("figures",),
    "In class": ("checks",),
    "With other libraries": ("",),
}
LISTS = {"Args": "Arguments", "Attributes": "Attributes", "Raises": "Raises", "Warns": "Warns"}
SECTION = re.compile(r"(Args|Attributes|Raises|Warns|Returns|Yields|Examples?|Notes?):")


def api_markdown() -> str:
    """One section for each group of public names."""
    groups: dict[str, list[str]] = {heading: [] for heading in GROUPS}
    for name in sorted(vars(mlrefined_lib)["__all__"], key=str.casefold):
        thing = getattr(mlrefined_lib, name)
        module = thing.__module__.partition(".")[2]
        heading = next(heading for heading in GROUPS if module.startswith(GROUPS[heading]))
        groups[heading].append(_entry(name, thing))
    return "\n\n".join(
        "\n\n".join([f"## {heading}", *entries]) for heading, entries in groups.items() if entries
    )


def docstring_markdown(docstring: str) -> str:
    """A Google-style docstring as Markdown, in which only backticks and indenting are markup."""
    return "\n\n".join(_blocks(docstring))


def _entry(name: str, thing: Any, kind: str | None = None, fence: str = "`````") -> str:
    kind = kind or ("class" if inspect.isclass(thing) else "function")
    body = [docstring_markdown(inspect.getdoc(thing) or "")]
    if inspect.isclass(thing):
        for member_name, member in vars(thing).items():
            member = getattr(member, "__func__", member)
            if member_name.startswith("_") or not member.__doc__:
                continue
            if isinstance(member, property):
                body.append(_entry(member_name, member, "property", "````"))
            elif inspect.isfunction(member):
                body.append(_entry(member_name, member, "method", "````"))
    return "\n\n".join([f"{fence}{{py:{kind}}} {name}{_signature(thing)}", *body, fence])


def _signature(thing: Any) -> str:
    if not callable(thing) or (inspect.isclass(thing) and issubclass(thing, Exception)):
        return ""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(thing).parameters.values()
        if parameter.name not in ("self", "cls")
    ]
    return re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(parameters)))


def _blocks(text: str) -> Iterator[str]:
    # A section runs on over blank lines for as long as it is indented.
    for block in re.findall(r"^\S.*:\n(?:\n* .*\n?)+|(?:^.+\n?)+", text, flags=re.MULTILINE):
        first, _, rest = block.partition("\n")
        if section := SECTION.fullmatch(first):
            yield f"**{LISTS.get(section[1], section[1])}**"
            inside = textwrap.dedent(rest)
            yield from _items(inside) if section[1] in LISTS else _blocks(inside)
        elif first.startswith(">>>"):
            yield f"```pycon\n{block.strip().replace('<BLANKLINE>', '')}\n```"
        elif first.startswith(" "):
            yield f"```text\n{textwrap.dedent(block).rstrip()}\n```"
        elif first.endswith(":") and rest.lstrip("\n").startswith(" "):
            yield plain_text(first)
            yield from _blocks(rest)
        else:
            yield plain_text(block)


def _items(text: str) -> Iterator[str]:
    for item in re.split(r"\n(?=\S)", text.strip()):
        name, _, meaning = item.partition(":")
        yield f"- `{name}`: {plain_text(meaning)}"


def plain_text(text: str) -> str:
    """Escape what a formula such as |w| * x_p would otherwise turn into."""
    pieces = re.split(r"(`+[^`]+`+|\"[\w-]+\")", " ".join(text.split()))
    pieces[1::2] = [f"`{code}`" if code[0] == '"' else code for code in pieces[1::2]]
    pieces[::2] = [re.sub(r"([\\*_<>\[\]|$#&+-])", r"\\\1", piece) for piece in pieces[::2]]
    return "".join(pieces)
