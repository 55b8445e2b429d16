"""Asking the processor for memory before a kernel reads it.

A step of the agent reads a dozen arrays, each at a place that the read before gave. Once they outgrow the
cache, it waits for each in turn. Asked for together, they arrive together. No result depends on this.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from skillexp.compiled import INLINED

CACHE_LINE = 64  # bytes
CACHED_ITEMS = 2**17  # Arrays with fewer stay in the cache, where asking would only take time.


def prefetch(array: np.ndarray, first: int, lines: int) -> None:
    """Begin to load so many cache lines, from item `first` on. They may lie past the array's end.

    With a literal for `lines`, this compiles to one instruction for each. As Python, it does nothing.
    """


@overload(prefetch, jit_options=INLINED, strict=False)
def _compiled_prefetch(array: Any, first: Any, lines: Any) -> Any:
    def request(array: np.ndarray, first: int, lines: int) -> None:
        start = np.int64(array.ctypes.data) + first * array.itemsize
        for line in range(lines):
            _request_line(start + line * CACHE_LINE)  # type: ignore[call-arg]

    return request


@intrinsic
def _request_line(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        to_read, keep_near, of_data = flag(0), flag(3), flag(1)
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(function, [builder.inttoptr(arguments[0], pointer), to_read, keep_near, of_data])

    return types.void(types.int64), generate
