"""Teaches Numba to read the fields of an object laid out as a struct, and to call its methods."""

import inspect
from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
)

from arena.search.jit.intrinsics import BUFFER, WORD
from arena.search.jit.struct_layout import StructLayout
from arena.search.jit.translate import compilable

_TYPES = {"integer": types.int64, "boolean": types.boolean, "buffer": BUFFER}


class ObjectType(types.Type):
    """Numba's type for a pointer to an object that is laid out as a struct."""

    def __init__(self, layout: StructLayout) -> None:
        self.python_class = layout.python_class
        self.fields = {
            name: ObjectType(kind) if isinstance(kind, StructLayout) else _TYPES[kind]
            for name, kind in layout.fields
        }
        inner = ",".join(str(kind) for kind in self.fields.values() if isinstance(kind, ObjectType))
        owner = self.python_class
        super().__init__(f"{owner.__module__}.{owner.__qualname__}({inner})")


register_model(ObjectType)(models.OpaqueModel)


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
    """Make code that calls an object's method in the interpreter, and passes on what it raises."""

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
