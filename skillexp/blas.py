"""Holding BLAS to one thread. It rounds differently with each number of them, and that number is global."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

lazy from threadpoolctl import ThreadpoolController

_IN_USE = Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Our own threads take turns here, or the first to leave would lift the limit for the others."""
    with _IN_USE, _thread_pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()
