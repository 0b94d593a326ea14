"""`check` belongs to the book's tooling. It is offered here so that students need one import."""

from mlrefined_book.checks.checking import check

__all__ = ["check"]
