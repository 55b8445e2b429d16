"""Choosing between two values without a jump, which the processor could mispredict.

The compiler turns a conditional expression, and arithmetic that imitates one, into a jump wherever it guesses
that this is quicker. LLVM's `unpredictable` mark is the documented way to tell it otherwise.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic, overload


def select[T](condition: bool, if_true: T, if_false: T) -> T:
    """`if_true if condition else if_false`, for a condition that is as good as random."""
    return if_true if condition else if_false


# Passed to a function, the condition would come back from a jump, and the compiler would drop the mark.
@overload(select, inline="always", strict=False)
def _compiled_select(condition: Any, if_true: Any, if_false: Any) -> Any:
    return lambda condition, if_true, if_false: _select(condition, if_true, if_false)  # type: ignore[call-arg]


@intrinsic
def _select(typing_context: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    kind = typing_context.unify_types(if_true, if_false)
    return kind(types.boolean, kind, kind), generate
