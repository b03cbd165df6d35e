"""Sixteen floats as one SIMD vector in a kernel, which LLVM maps to the processor's registers.

Plain loops would need run-time checks for overlap and a scalar remainder, which cost more than the
few operations at a node. Masks are integers, with one bit for each float. Wherever a vector is
expected, a float stands for sixteen copies of itself.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from reportgen.core.arrays import Floats

WIDTH = 16
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_CACHE_LINE = 64


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Vector")


_VECTOR_TYPE = _Vector()
register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def aligned_zeros(*shape: int) -> Floats:
    """An array whose vectors never straddle a cache line."""
    size = int(np.prod(shape))
    spare = np.zeros(size + _CACHE_LINE)
    start = -spare.ctypes.data % _CACHE_LINE // spare.itemsize
    return spare[start : start + size].reshape(shape)


def _spread(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), _VECTOR.as_pointer())


def _load(_: Any, array: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=8)

    return _VECTOR_TYPE(array, types.intp), emit


def _store(_: Any, array: Any, start: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(_spread(builder, args[2]), _address(context, builder, signature, args), align=8)

    return types.void(array, types.intp, value), emit


def _where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.trunc(args[0], ir.IntType(WIDTH)), ir.VectorType(ir.IntType(1), WIDTH))
        return builder.select(bits, _spread(builder, args[1]), _spread(builder, args[2]))

    return _VECTOR_TYPE(types.int64, chosen, otherwise), emit


def _floor(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, f"llvm.floor.v{WIDTH}f64"), args
        )

    return _VECTOR_TYPE(_VECTOR_TYPE), emit


def _comparison(symbol: str) -> Any:
    def compare(_: Any, first: Any, second: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            bits = builder.fcmp_ordered(symbol, *(_spread(builder, arg) for arg in args))
            return builder.zext(builder.bitcast(bits, ir.IntType(WIDTH)), ir.IntType(64))

        return types.int64(first, second), emit

    return intrinsic(compare)


def _define(operation: Callable[..., Any], instruction: str) -> None:
    operands = [(_VECTOR_TYPE, _VECTOR_TYPE), (_VECTOR_TYPE, types.float64), (types.float64, _VECTOR_TYPE)]

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*(_spread(builder, arg) for arg in args), flags=["contract"])

    type_callable(operation)(lambda _: lambda a, b: _VECTOR_TYPE if (a, b) in operands else None)
    for pair in operands:
        lower_builtin(operation, *pair)(emit)


load = intrinsic(_load)  # (array, start), counting through the array as if it were flat
store = intrinsic(_store)  # (array, start, vector)
where = intrinsic(_where)  # (mask, vector, vector)
floor = intrinsic(_floor)
at_most = _comparison("<=")  # false for NaN
equal = _comparison("==")
_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
