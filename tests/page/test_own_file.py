"""What the form for the reader's own table is told."""

import shlex

import pytest

from mlrefined_book.page.worker import own_file

TABLE = b"Sales in 2024\nsize;list price;y\n" + b"".join(
    b"%d;%d;%d\n" % (n, n % 7, n) for n in range(30)
)


def ask(job="select", content=TABLE, **changes):
    request = {"job": job, "name": "my table.csv", "size": len(content), "target": "y", "flags": ""}
    return own_file.answer(request | changes, lambda: content)


def test_the_columns_are_found_before_there_is_a_target():
    assert ask("columns", target="")["names"] == ["size", "list price", "y"]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"target": "sise"}, "'size'"),
        ({"flags": "--colour=red"}, "--colour"),
        ({"flags": '--drop="list price'}, "quotation"),
        ({"flags": "--sheet=One"}, "my table.csv is a text file"),
        ({"content": b""}, "my table.csv"),
    ],
)
def test_a_slip_is_refused_with_its_cause(changes, said):
    reply = ask(**changes)
    assert reply["kind"] == "refusal" and said in reply["text"]


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_CELLS"])
def test_a_large_table_is_refused_with_the_command_to_use(monkeypatch, limit):
    monkeypatch.setattr(own_file, limit, 50)
    command = ask(target="list price", flags="--drop=y")["text"].splitlines()[-1]
    words = ["mlrefined", "select", "my table.csv", "--target=list price", "--drop=y"]
    assert shlex.split(command)[:5] == words
