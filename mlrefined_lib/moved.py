"""Released notebooks import some modules from where they used to be. This table finds them."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "mlrefined_lib.book": "mlrefined_book.site",
    "mlrefined_lib.book.extension": "mlrefined_book.site.extension",
    "mlrefined_lib.cli": "mlrefined_book.cli",
    "mlrefined_lib.optimize.inverses": "mlrefined_lib.tuned.inverses",
    "mlrefined_lib.report.evidence": "mlrefined_lib.assessment.paired",
    "mlrefined_lib.selection.bound_descent": "mlrefined_lib.selection.scaling_factors",
    "mlrefined_lib.selection.downdating": "mlrefined_lib.tuned.downdating",
    "mlrefined_lib.selection.held_out": "mlrefined_lib.selection.wrappers",
    "mlrefined_lib.selection.significance": "mlrefined_lib.core.significance",
}
RENAMED = {
    "mlrefined_lib.report.evidence": {"Judge": "PairedTest"},
    "mlrefined_lib.selection.bound_descent": {"LONGEST": "MAX_STEP"},
}


class MovedModules(MetaPathFinder, Loader):
    """Answers the import of an old address with the module at the new one."""

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        if name not in MOVED:
            return None
        return ModuleSpec(name, self, is_package=any(old.startswith(f"{name}.") for old in MOVED))

    def exec_module(self, module: ModuleType) -> None:
        old, new = module.__name__, import_module(MOVED[module.__name__])
        for before, now in RENAMED.get(old, {}).items():
            setattr(new, before, getattr(new, now))
        if not hasattr(module, "__path__"):  # a package stays empty, so its members come here too
            sys.modules[old] = new
