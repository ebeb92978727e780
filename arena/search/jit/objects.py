"""Lets compiled code read the fields of a Python object, and call its methods.

The object is mirrored once in a block of words, and passed as one pointer. That keeps recursive
calls cheap, and spares compiled code all reference counting.

    the Python object | field | field | ...      a field is an integer, or a pointer to a
                                                 buffer or to another object's block
"""

import ctypes
import inspect
from array import array
from collections.abc import Iterator
from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    unbox,
)

from arena.search.jit.primitives import BUFFER, WORD
from arena.search.jit.translate import compilable


class ObjectType(types.Type):
    def __init__(self, python_class: type, fields: dict[str, Any]) -> None:
        self.python_class = python_class
        self.fields = fields
        inner = ",".join(str(kind) for kind in fields.values() if isinstance(kind, ObjectType))
        super().__init__(f"{python_class.__module__}.{python_class.__qualname__}({inner})")

    def classes(self) -> Iterator[type]:
        """Every class whose methods compiled code can reach from here."""
        yield self.python_class
        for kind in self.fields.values():
            if isinstance(kind, ObjectType):
                yield from kind.classes()


class Mirror:
    """The block of words for one object, made of its fields that have no leading underscore."""

    def __init__(self, source: object) -> None:
        self._kept: list[object] = [source]
        self._words = array("q", [id(source)])
        fields = {}
        for name, value in vars(source).items():
            if not name.startswith("_"):
                fields[name] = self._append(value)
        self.type = ObjectType(type(source), fields)
        self.address: int = self._words.buffer_info()[0]

    def _append(self, value: Any) -> Any:
        if isinstance(value, int):
            self._words.append(value)
            return types.boolean if isinstance(value, bool) else types.int64
        if isinstance(value, array | memoryview):
            # While this view lives, Python refuses to resize the array, and so to move it.
            view = (ctypes.c_int64 * len(value)).from_buffer(value)
            self._kept.append(view)
            self._words.append(ctypes.addressof(view))
            return BUFFER
        inner = Mirror(value)
        self._kept.append(inner)
        self._words.append(inner.address)
        return inner.type


register_model(ObjectType)(models.OpaqueModel)


@unbox(ObjectType)
def _pointer_from_address(kind: ObjectType, address: Any, unboxing: Any) -> Any:
    return NativeValue(unboxing.pyapi.long_as_voidptr(address))


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = ObjectType

    def generic_resolve(self, owner: ObjectType, name: str) -> Any:
        if inspect.isfunction(getattr(owner.python_class, name, None)):
            return _method_type(owner, name)
        return owner.fields.get(name)


def _load_word(builder: Any, block: Any, index: int) -> Any:
    loaded = builder.load(builder.gep(builder.bitcast(block, WORD.as_pointer()), [WORD(index)]))
    # A block never changes, so LLVM may keep the word in a register.
    loaded.set_metadata("invariant.load", builder.module.add_metadata([]))
    return loaded


@lower_getattr_generic(ObjectType)
def _read_field(context: Any, builder: Any, owner: ObjectType, block: Any, name: str) -> Any:
    loaded = _load_word(builder, block, 1 + list(owner.fields).index(name))
    kind = owner.fields[name]
    if kind in (types.int64, types.boolean):
        return context.cast(builder, loaded, types.int64, kind)
    return builder.inttoptr(loaded, context.get_value_type(kind))


@cache
def _method_type(owner: ObjectType, name: str) -> Any:
    """Tells Numba that `value.name(...)` means that method of the value's own class."""
    method = getattr(owner.python_class, name)
    callee = _python_caller(name) if hasattr(method, "stays_in_python") else compilable(method)

    def resolve(typing: Any, arguments: Any) -> tuple[Any, Any]:
        typing.refresh()
        function = typing.resolve_value_type(callee)
        return function, function.get_call_type(typing, tuple(arguments), {})

    class Call(AbstractTemplate):
        key = (owner, name)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return resolve(self.context, (owner, *arguments))[1].as_method()

    @lower_builtin(Call.key, owner, types.VarArg(types.Any))
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        call = context.get_function(*resolve(context.typing_context, signature.args))
        context.add_linking_libs(getattr(call, "libs", ()))
        return call(builder, values)

    return types.BoundFunction(Call, owner)


def _python_caller(name: str) -> Any:
    """Calls a method of the mirrored object in the interpreter, and passes on what it raises."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        source = builder.inttoptr(_load_word(builder, arguments[0], 0), python.pyobj)
        returned = python.call_method(source, name)
        failed = builder.icmp_unsigned("==", returned, ir.Constant(python.pyobj, None))
        with builder.if_then(failed, likely=False):
            context.call_conv.return_exc(builder)
        python.decref(returned)
        return context.get_dummy_value()

    return intrinsic(lambda typing, owner: (types.none(owner), generate))
