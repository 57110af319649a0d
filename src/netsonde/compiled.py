"""The package's Numba settings, and the cache of its kernels.

Kernels never allocate: Python hands them every array. That lets Numba's reference counting be
switched off, which would otherwise cost more than a step of a walk each time a tuple of arrays
is passed on.
"""

import dis
import hashlib
import inspect
import logging
import sys
import time
from bisect import bisect_left
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import caching, cgutils, event

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}
_JUMPS = {*dis.hasjrel, *dis.hasjabs}

int64 = cast(Callable[[Any], int], np.int64)
"""For kernels, where `int` leaves a narrow or unsigned integer as it is."""


def kernel(function: Function) -> Function:
    """Compile on first call from Python, and keep the machine code on disk."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    dispatcher._cache = _Cache(dispatcher)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Compile as part of the kernels that call it. Python cannot call it."""
    return _callee(function, forceinline=False)


def inline(function: Function) -> Function:
    """A helper that is small, or so hot that passing its arguments would show."""
    return _callee(function, forceinline=True)


def view(function: Function) -> Function:
    """A helper that gives a slice of an array, which Numba allows only if it is pasted in."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def _callee(function: Function, forceinline: bool) -> Function:
    """Arguments annotated `int` or `bool` get exactly that type, whatever the caller holds.

    Numba would otherwise compile the function anew for every literal and integer width.
    """
    dispatcher = numba.njit(no_cpython_wrapper=True, forceinline=forceinline, **_OPTIONS)(function)
    fixed = {int: numba.int64, bool: numba.boolean}
    hints = [parameter.annotation for parameter in inspect.signature(function).parameters.values()]
    dispatcher.fixed_types = kinds = tuple(map(fixed.get, hints))
    template_for = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, keywords: template_for(
        tuple(kind or other for kind, other in zip(kinds, given, strict=True)), keywords
    )
    return cast(Function, dispatcher)


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def fma(typing_context: Any, x: Any, y: Any, z: Any) -> Any:
    """x * y + z, rounded once. For kernels only."""
    double = numba.float64
    return double(double, double, double), lambda _, builder, __, values: builder.fma(*values)


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def popcount(typing_context: Any, word: Any) -> Any:
    """How many bits of a 64-bit word are set. For kernels only."""
    return numba.int64(numba.uint64), lambda _, builder, __, values: builder.ctpop(*values)


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start loading an item that will soon be read. It may lie outside the array. Kernels only."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        item = builder.gep(data, [context.cast(builder, values[1], index, numba.intp)])
        pointer, flag = cgutils.voidptr_t, cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        # For reading, into every level of cache, as data.
        builder.call(function, [builder.bitcast(item, pointer), flag(0), flag(3), flag(1)])

    return numba.void(array, index), generate


def cache_key(compiled: object) -> str:
    """A digest of the code and the values that something reaches, the same in every process."""
    seen: dict[FunctionType, int] = {}

    def described(value: Any) -> object:
        if isinstance(value, FunctionType) and not _is_library(value.__module__):
            if value in seen:
                return seen[value]
            seen[value] = len(seen)
            steps, names = _bytecode(value.__code__)
            read = [_global(value.__globals__, *name) for name in names]
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            return steps, described([read, cells, value.__defaults__, value.__kwdefaults__])
        if isinstance(value, numba.core.dispatcher.Dispatcher):
            return described([value.py_func, value.targetoptions, vars(value).get("fixed_types")])
        if isinstance(value, type(fma)):
            return described(value.__wrapped__)
        if isinstance(value, numba.types.BaseTuple):
            return described([getattr(value, "instance_class", None), *value.types])
        if isinstance(value, np.ndarray):
            return described([value.dtype, value.shape, value.strides, value.tobytes()])
        if isinstance(value, tuple | list):
            return described(type(value)), [described(item) for item in value]
        if isinstance(value, Mapping):
            return [(name, described(value[name])) for name in sorted(value) if name[:2] != "__"]
        if isinstance(value, ModuleType):
            return value.__name__ if _is_library(value.__name__) else described(vars(value))
        if hasattr(value, "__qualname__"):  # a class, or a library's function
            parts = "_fields", "_field_defaults", "__members__"  # of a NamedTuple or an Enum
            layout = [described(getattr(value, part)) for part in parts if hasattr(value, part)]
            return getattr(value, "__module__", None), value.__qualname__, layout
        return repr(value)

    return hashlib.sha256(repr(described(compiled)).encode()).hexdigest()[:16]


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


def _global(scope: dict[str, Any], name: str, *attributes: str) -> object:
    """The value of a dotted name, as far as it leads through modules. None for a built-in."""
    value = scope.get(name)
    for attribute in attributes:
        if isinstance(value, ModuleType):
            value = getattr(value, attribute, None)
    return value


@cache
def _bytecode(code: CodeType) -> tuple[str, list[list[str]]]:
    """The instructions, without line numbers or docstring, and the dotted globals they read."""
    kept = [op for op in dis.get_instructions(code) if op.opname not in ("NOP", "EXTENDED_ARG")]
    offsets = [op.offset for op in kept]
    steps: list[object] = [code.co_varnames, code.co_argcount, code.co_exceptiontable]
    names: list[list[str]] = []
    dotted: list[str] = []
    for op in kept:
        if op.opname == "LOAD_GLOBAL":
            names.append(dotted := [op.argval])
        elif op.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            dotted.append(op.argval)
        else:
            dotted = []
        value = code.co_consts[op.arg or 0] if op.opcode in dis.hasconst else op.argval
        if isinstance(value, CodeType):
            value, inner = _bytecode(value)
            names += inner
        elif op.opcode in _JUMPS:
            value = bisect_left(offsets, value)
        steps.append((op.opname, value))
    return repr(steps), names


class _Cache(caching.NullCache):  # type: ignore[misc]
    """A kernel's machine code on disk, in files named by its `cache_key` and its argument types.

    Numba's own cache goes by the kernel's line and file, so it misses a change in any other file,
    and in the order of an argument's fields.
    """

    def __init__(self, dispatcher: Any) -> None:
        function = dispatcher.py_func
        self._dispatcher = dispatcher
        self._name = f"{function.__module__}.{function.__qualname__}.{sys.implementation.cache_tag}"

    def load_overload(self, types: Any, context: Any) -> Any:
        """Numba calls this before it compiles, by when every helper has been defined."""
        self._key = cache_key([self._dispatcher, np.__version__])
        variant = cache_key([types, numba.config.BOUNDSCHECK, numba.config.OPT])
        # Numba names the files after a function, and drops them when its source file changes.
        # So it is given one from a file that never does.
        source = str(Path(__file__).with_name("py.typed"))
        code = (lambda: None).__code__.replace(co_filename=source, co_firstlineno=1)
        placeholder = FunctionType(code, {})
        placeholder.__qualname__ = f"{self._name}-{self._key}-{variant}"
        try:
            self._files = caching.FunctionCache(placeholder)
        except RuntimeError:  # neither the package's folder nor the user's home can be written to
            self._files = None
            compiler.outlook = (
                "set NUMBA_CACHE_DIR to a writable folder for later runs to skip this."
            )
        return self._files and self._files.load_overload(types, context)

    def save_overload(self, types: Any, result: Any) -> None:
        if self._files:
            with suppress(OSError):  # a full disk is no reason not to run
                for path in Path(self._files.cache_path).glob(f"*.{self._name}-*"):
                    if self._key not in path.name:
                        path.unlink(missing_ok=True)
                self._files.save_overload(types, result)


class _Compiler(event.Listener):  # type: ignore[misc]
    """Explains the pause, once a process. Numba sends no event when it loads from its cache."""

    told, outlook = False, "later runs skip this step."
    seconds = 0.0
    """Spent compiling so far."""
    _depth, _started_at = 0, 0.0

    def on_start(self, compiling: Any) -> None:
        self._started_at = self._started_at if self._depth else time.monotonic()
        self._depth += 1
        ours = compiling.data["dispatcher"].py_func.__module__.startswith("netsonde.")
        if ours and not self.told:
            self.told = True
            logging.getLogger("netsonde").warning("Compiling for this machine; %s", self.outlook)

    def on_end(self, compiling: Any) -> None:
        self._depth -= 1
        self.seconds += 0 if self._depth else time.monotonic() - self._started_at


compiler = _Compiler()
event.register("numba:compile", compiler)
