"""Warnings that void a result, with what to do in the words of the call or the command."""

import re
import shlex
from ast import literal_eval
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..core.dataset import Dataset
from ..core.tables import format_cell, html_text
from ..tables.findings import Finding
from ..tables.wording import quote

HEADINGS = {
    "leak": "the answer may be among the columns",
    "subjects": "the same subjects seem to fill several rows",
    "wild": "a value looks like a mistake",
}
FLAGS = (
    "task|drop|keep|categories|missing|groups|time|decimal|dates|separator|encoding|sheet"
    "|transpose|always|scoring|repeats"
)
QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
OPTION = re.compile(
    rf"\b({FLAGS})=(True|{QUOTED}|\[{QUOTED}(?:, {QUOTED})*\])"
    rf"|(?:(?<=pass )|Dataset\(X, y, )({FLAGS})\b(?:=\.\.\.\))?|(?<!\w){QUOTED}"
)
# What a POSIX shell still acts on between double quotes.
EXPANDED = re.compile(r"""["`]|\$[\w{(\[$?!#*@-]|![^ ]|\\(?:[$\\]|$)""")


@dataclass(frozen=True)
class Alert:
    """A warning: what was found and what that means, then `code` for its reader to copy."""

    heading: str
    sentences: Sequence[str]
    code: Sequence[str]

    def text(self) -> str:
        """Between rules, so that it stands out in a terminal."""
        lines = [*map(format_cell, self.sentences), *(f"    {format_cell(c)}" for c in self.code)]
        return "\n".join(["!" * 79, f"WARNING: {self.heading}", *lines, "!" * 79])

    def html(self) -> str:
        """As a red box, whose style goes with it into a notebook."""
        box = "border:2px solid #b3261e;border-left-width:10px;background:#fdf0ee;color:#22272e"
        code = "display:block;white-space:pre-wrap;padding:.4em .6em;background:#fff;color:#22272e"
        return (
            f'<div class="mlr-warning" role="alert" style="{box};padding:.2em 1em;margin:1em 0">'
            f'<p><strong style="color:#8c1d18">⚠ Warning: {self.heading}</strong></p>'
            + "".join(f"<p>{html_text(sentence)}</p>" for sentence in self.sentences)
            + "".join(f'<p><code style="{code}">{html_text(line)}</code></p>' for line in self.code)
            + "</div>"
        )


def alerts(findings: Sequence[Finding], data: Dataset, *, command: bool) -> list[Alert]:
    """One alert for each kind of finding, whose advice covers all of that kind."""
    found = []
    for kind, heading in HEADINGS.items():
        if own := [finding for finding in findings if finding.kind == kind]:
            advice, code = _advice(kind, _fix(own), data, command)
            sentences = [*(finding.sentence for finding in own), f"{_meaning(own, data)} {advice}"]
            found.append(Alert(heading, sentences, code))
    return found


def _meaning(findings: Sequence[Finding], data: Dataset) -> str:
    """What findings of one kind mean for the result, up to the condition for acting on them."""
    if findings[0].kind == "leak":
        return (
            "A column that is worked out from the answer, or filled in after it, makes the result"
            " below worthless. Unless you will know such a column when you come to predict,"
        )
    if findings[0].kind == "subjects":
        return "The result below then says nothing about new subjects. If that is so,"
    in_target = {finding.columns == (data.target,) for finding in findings}
    done = {False: "treats each such cell as blank", True: "leaves out each row with such a target"}
    return f"The result below {' and '.join(done[t] for t in sorted(in_target))}. To settle it,"


def _fix(findings: Sequence[Finding]) -> dict[str, Any]:
    """The options of `read_table` that mend them all. Of rival single values, the first."""
    fix: dict[str, Any] = {}
    for finding in findings:
        for name, value in finding.fix.items():
            if isinstance(value, str):
                fix.setdefault(name, value)
            else:
                fix[name] = list(dict.fromkeys([*fix.get(name, []), *value]))
    return fix


def _advice(kind: str, fix: dict[str, Any], data: Dataset, command: bool) -> tuple[str, list[str]]:
    """The end of the sentence that `_meaning` began, and the options to copy."""
    options = getattr(data, "options", None)  # those that read_table was given, if it was used
    if kind == "wild" and (not fix or options is None):
        return "correct the value and run again.", []
    first = "correct the value, or " * (kind == "wild")
    if command:
        return f"{first}run the command again with this added:", flag_lines(fix)
    if options is not None:
        for name, value in fix.items():  # a second drop= would replace the first
            if isinstance(value, list) and (earlier := options.get(name)) is not None:
                several = isinstance(earlier, Sequence | set) and not isinstance(earlier, str)
                fix[name] = [*(earlier if several else [earlier]), *value]
        call = ", ".join(f"{name}={value!r}" for name, value in fix.items())
        return f"{first}give read_table this, and select again:", [call]
    if "groups" in fix:
        return f"take {quote(fix['groups'])} out of X, and pass its values as groups=.", []
    return f"take {', '.join(map(quote, fix['drop']))} out of X, and select again.", []


def flag_lines(options: Mapping[str, Any]) -> list[str]:
    r"""The options as flags: one line for any shell, or two where cmd.exe needs its own.

    >>> flag_lines({"drop": ["list price", "tax"], "transpose": True})
    ['--drop="list price" --drop=tax --transpose']
    >>> flag_lines({"drop": ["US$m"]})
    ["--drop='US$m'", 'or in cmd.exe: --drop="US$m"']
    """
    posix, windows = [], []
    for name, values in options.items():
        for value in values if isinstance(values, list) else [values]:
            flag, text = (f"--{name}", "") if value is True else (f"--{name}=", str(value))
            bare = value is True or re.fullmatch(r"[\w.+-]+", text)
            escaped = re.sub(r'(\\+)("|$)', r"\1\1\2", text).replace('"', '""')
            windows.append(flag + (text if bare else f'"{escaped}"'))
            posix.append(flag + shlex.quote(text) if EXPANDED.search(text) else windows[-1])
    return [" ".join(posix)] + [f"or in cmd.exe: {' '.join(windows)}"] * (posix != windows)


def as_flags(message: str) -> str:
    """Reword a message's advice for the shell. Text in quotes is the user's, and stays as it is.

    >>> print(as_flags("pass drop=['list price'] or decimal=','"))
    pass --drop="list price" or --decimal=","
    """

    def reword(match: re.Match[str]) -> str:
        if not match[1]:
            return f"--{match[3]}" if match[3] else match[0]
        first, *other = flag_lines({match[1]: literal_eval(match[2])})
        return first + "".join(f" ({line})" for line in other)

    return OPTION.sub(reword, message)
