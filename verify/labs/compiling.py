"""Compiling with Numba, and keeping the machine code in the user's cache."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from filelock import FileLock
from numba.extending import register_jitable

from verify.system.cache import private_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parents[1]
# Numba notices a change in a function's own file only, not in those that it draws on.
_SOURCES = ("labs/dragon/**/*.py", "labs/automata/inducer_v2/counting.py", "stats/generator.py")
_COMPILED = "**/*.nb[ic]"

_ready: dict[Callable[..., Any], Any] = {}


def jitable(function: Function) -> Function:
    """Lets compiled code call a function. It allocates nothing, so it counts no references."""
    return register_jitable(_nrt=False)(function)


def _digest(root: Path, *patterns: str) -> bytes:
    """A hash of the names and contents of the files that match."""
    paths = sorted(path for pattern in patterns for path in root.glob(pattern))
    listed = [(str(path.relative_to(root)), sha256(path.read_bytes()).digest()) for path in paths]
    return sha256(repr(listed).encode()).digest()


def _compile_cached(folder: Path, function: Callable[..., Any], signature: Any) -> Any:
    """Compiles with a cache. Numba trusts its files, so any that changed are removed first."""
    checksum = folder / "sha256"
    if not checksum.exists() or checksum.read_bytes() != _digest(folder, _COMPILED):
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)
        folder.mkdir()
    config: Any = numba.config
    # With no other locator, Numba cannot fall back on a folder in the checkout.
    before = config.CACHE_DIR, getattr(config, "CACHE_LOCATOR_CLASSES", "")
    config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = str(folder), "UserProvidedCacheLocator"
    try:
        ready = numba.njit(cache=True, nogil=True)(function)
    finally:
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = before
    ready.compile(signature)
    checksum.write_bytes(_digest(folder, _COMPILED))
    return ready


def run(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls the compiled form of a function, whose arguments always have the same types."""
    if function not in _ready:
        _ready[function] = _compiled(function, tuple(map(numba.typeof, arguments)))
    return _ready[function](*arguments)


def _compiled(function: Callable[..., Any], signature: Any) -> Any:
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    if cache := private_folder("numba"):
        with suppress(OSError, RuntimeError):  # a full or failing cache only costs time
            key = f"{_digest(_PACKAGE, *_SOURCES)[:16].hex()}-{numba.__version__}-{np.__version__}"
            with FileLock(cache / "lock"):
                return _compile_cached(cache / key, function, signature)
    return numba.njit(nogil=True)(function)
