"""Let a package offer names whose modules are slow to import, or need an extra, without importing them."""

from collections.abc import Callable
from importlib import import_module


def lazy_names(package: str, modules: dict[str, str], subpackages: tuple[str, ...] = ()) -> Callable[[str], object]:
    """Return a package's `__getattr__`. `modules` gives the module of the package that holds each name."""

    def find(name: str) -> object:
        if name in modules:
            return getattr(import_module(f"{package}.{modules[name]}"), name)
        if name in subpackages:
            return import_module(f"{package}.{name}")
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
