import json
import os
import subprocess
import sys

import numpy as np
import pytest
from numba.core import caching

from netsonde import compiled

PACKAGE = {
    "codes": """
import numpy as np
ADDED = 1
UNUSED = 1
NARROW = np.dtype("u1")
TABLE = np.zeros(2000)
""",
    "shapes": """
from typing import NamedTuple
class Given(NamedTuple):
    first: int
    second: int
class Made(NamedTuple):
    left: int
    right: int
""",
    "callees": """
import numba
from netsonde.compiled import helper, inline
LIMIT = 10
@helper
def outer(x):
    return inner(x)
@inline
def inner(x):
    while True:
        if x in (3, 4):
            return x + LIMIT
        x += 1
@helper
def fixed(x: int):
    return x
@numba.extending.intrinsic
def combined(context, x, y):
    return x(x, y), lambda _, builder, __, values: builder.add(*values)
@numba.njit(error_model="numpy")
def divided(x):
    return 1 / x
def first():
    return "unrelated"
""",
    "kernels": """
from netsonde.compiled import helper, kernel
from made import codes
from made.callees import combined, divided, first, fixed, outer
from made.shapes import Made
@kernel
def callee(given):
    return outer(given.first)
@kernel
def attribute(given):
    return codes.ADDED + given.first
@kernel
def dtype(given):
    return codes.NARROW.type(given.first * 100)
@kernel
def table(given):
    return codes.TABLE[given.first * 300]
@kernel
def fields(given):
    return Made(1, 2).left
@kernel
def annotation(given):
    return fixed(given.first)
@kernel
def intrinsic(given):
    return combined(given.first, given.second)
@kernel
def option(given):
    return divided(given.first * 0)
@kernel
def late(given):
    return defined_later()
@helper
def defined_later():
    return 7
""",
    "__main__": """
import json
from made import kernels, shapes
values, compiled = {}, []
for name, kernel in vars(kernels).items():
    if hasattr(kernel, "stats") and kernel.targetoptions.get("nogil"):
        try:
            values[name] = kernel(shapes.Given(3, 4))
        except ZeroDivisionError:
            values[name] = "raised"
        compiled += [name] * len(kernel.stats.cache_misses)
print(json.dumps([values, compiled]))
""",
}
VALUES = {
    "callee": 13,
    "attribute": 4,
    "dtype": 44,
    "table": 0,
    "fields": 1,
    "annotation": 3,
    "intrinsic": 7,
    "option": float("inf"),
    "late": 7,
}


@pytest.fixture
def run(tmp_path):
    """Edits the made-up package, and gives each kernel's value and the kernels that compiled."""
    (tmp_path / "made").mkdir()
    texts, seeds = dict(PACKAGE), iter(range(1, 10))

    def run(*edits):
        for name, old, new in edits:
            assert old in texts[name]
            texts[name] = texts[name].replace(old, new)
        for name, text in texts.items():
            (tmp_path / "made" / f"{name}.py").write_text(text)
        settings = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONHASHSEED": str(next(seeds))}
        command = [sys.executable, "-B", "-m", "made"]
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=os.environ | settings))

    assert run() == [VALUES, list(VALUES)]
    return run


@pytest.mark.slow
def test_a_kernel_is_compiled_again_when_anything_in_it_changes(run, tmp_path):
    files = len(list(tmp_path.glob("cache/*/*")))
    values, _ = run(
        ("callees", "LIMIT = 10", "LIMIT = 20"),
        ("codes", "ADDED = 1", "ADDED = 2"),
        ("codes", '"u1"', '"u2"'),
        ("codes", "np.zeros(2000)", "np.zeros(2000); TABLE[900] = 5"),
        ("shapes", "left: int\n    right: int", "right: int\n    left: int"),
        ("callees", "x: int", "x: bool"),
        ("callees", "builder.add", "builder.mul"),
        ("callees", '"numpy"', '"python"'),
        ("kernels", "return 7", "return 8"),
    )
    assert list(values.values()) == [23, 5, 300, 5, 2, True, 12, "raised", 8]
    assert len(list(tmp_path.glob("cache/*/*"))) == files > 0

    values, _ = run(("shapes", "first: int\n    second: int", "second: int\n    first: int"))
    assert values["attribute"] == 6


@pytest.mark.slow
def test_only_the_kernels_that_a_change_reaches_are_compiled_again(run):
    assert run(
        ("kernels", "@kernel\n", "\n# A comment.\n@kernel\n"),
        ("kernels", "(given):\n", '(given):\n    """A docstring."""\n'),
        ("callees", "(x):\n", '(x):\n    """A docstring."""\n\n'),
        ("callees", "    while True:", "    pass\n    while True:"),
        ("callees", "unrelated", "still unrelated, though a field has its name"),
        ("codes", "UNUSED = 1", "UNUSED = 2"),
        ("kernels", "return 7", "return 8"),
    ) == [VALUES | {"late": 8}, ["late"]]


KEYS = """
import importlib, json, pkgutil, netsonde
from netsonde.compiled import cache_key
from netsonde.pages import budget, buffer
{}
modules = [found.name for found in pkgutil.walk_packages(netsonde.__path__, "netsonde.")]
print(json.dumps({{
    name: cache_key([value for value in vars(module).values() if hasattr(value, "py_func")])
    for name in modules if "__main__" not in name and (module := importlib.import_module(name))
}}))
"""


@pytest.mark.slow
def test_the_real_keys_follow_the_constants_that_they_use_and_nothing_else():
    before, again, budget, buffer = (
        json.loads(subprocess.check_output([sys.executable, "-c", KEYS.format(change)]))
        for change in ("", "", "budget.DRAWS_PER_NODE += 1", "buffer.MARK_STARTS += 1")
    )
    assert before == again
    rwj, bfs = "netsonde.strategies.rwj", "netsonde.strategies.bfs"
    assert before[rwj] != budget[rwj]
    assert budget[bfs] == before[bfs] != buffer[bfs]


def first(array):
    return array[0]


def test_a_kernel_runs_where_nothing_can_be_written(monkeypatch):
    monkeypatch.setattr(caching.CacheImpl, "_locator_classes", [])
    monkeypatch.setattr(compiled.compiler, "outlook", "")
    assert compiled.kernel(first)(np.arange(3, 5)) == 3
    assert "NUMBA_CACHE_DIR" in compiled.compiler.outlook


def test_a_kernel_runs_on_a_full_disk(monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(caching.FunctionCache, "save_overload", full)
    assert compiled.kernel(first)(np.arange(3, 5)) == 3
