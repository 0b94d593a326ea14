"""Which global names a statement reads and writes, found without running it."""

import ast
import dis
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType

MUTATORS = {"add", "append", "clear", "extend", "fill", "insert", "pop", "remove", "reverse"}
MUTATORS |= {"setdefault", "sort", "update"}


@dataclass(frozen=True)
class Names:
    """What one statement does with the global names.

    Attributes:
        reads: The names that it uses before it has set them, in its functions too.
        deferred: Those that its functions use, which are looked up again at each call.
        binds: The names that it is sure to set.
        changes: Those that it sets only under a condition, or whose value it alters in place.
        generators: Those that it sets to a random generator, which every use alters.
    """

    reads: frozenset[str]
    deferred: frozenset[str]
    binds: frozenset[str]
    changes: frozenset[str]
    generators: frozenset[str]


def names_in(statement: ast.stmt) -> Names:
    """Analyse a statement at the top level of a cell.

    >>> names = names_in(ast.parse("w[n] = f = lambda x: x + b").body[0])
    >>> sorted(names.reads), sorted(names.binds), sorted(names.changes)
    (['b', 'n', 'w'], ['f'], ['w'])
    """
    # The compiler has worked out the scopes already, so its instructions say what is global.
    code = compile(ast.Module([statement], []), "<cell>", "exec")
    reads, stores = set(), set()
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in stores:
            reads.add(step.argval)
        elif step.opname in ("STORE_NAME", "STORE_GLOBAL"):
            stores.add(step.argval)
    deferred = set(_read_inside(code))
    binds = set() if isinstance(statement, ast.If | ast.Try | ast.While) else stores
    return Names(
        frozenset(reads | deferred - stores),
        frozenset(deferred),
        frozenset(binds),
        frozenset(stores - binds | reads.intersection(_altered(statement))),
        frozenset(_generators(statement)),
    )


def _read_inside(code: CodeType) -> Iterator[str]:
    """The global names that the functions and classes defined in this code read."""
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            steps = dis.get_instructions(inner)
            yield from (s.argval for s in steps if s.opname in ("LOAD_NAME", "LOAD_GLOBAL"))
            yield from _read_inside(inner)


def _altered(statement: ast.stmt) -> Iterator[str]:
    """The names altered in place, as by `w[0] = 1`, `errors.append(e)` or `rng.shuffle(y)`."""
    for node in ast.walk(statement):
        target: ast.expr | None = None
        match node:
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
                target = node
            case ast.Call(ast.Attribute(attr="shuffle"), [first, *_]):
                target = first
            case ast.Expr(ast.Call(ast.Attribute(owner, method))) if method in MUTATORS:
                target = owner
        while isinstance(target, ast.Subscript | ast.Attribute):
            target = target.value
        if isinstance(target, ast.Name):
            yield target.id


def _generators(statement: ast.stmt) -> Iterator[str]:
    """The names set as by `rng = np.random.default_rng(0)`, alone or in a tuple."""
    pairs: list[tuple[ast.expr, ast.expr]] = []
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            pairs = list(zip(targets, values, strict=False))
        case ast.Assign([target], value):
            pairs = [(target, value)]
    for pair in pairs:
        match pair:
            case ast.Name(name), ast.Call(ast.Attribute(attr="default_rng")):
                yield name
