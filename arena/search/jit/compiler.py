"""Turns a function into machine code with Numba. That code then runs without Numba.

`translate` makes a copy of the function that Numba can compile. `ObjectType` teaches Numba to read
the fields of the objects that the function is given, and to call their methods.
"""

import contextlib
import inspect
from collections.abc import Callable, Iterator
from functools import cache
from types import FunctionType
from typing import Any

import numba
from llvmlite import binding as llvm
from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_jitable,
    register_model,
)

from arena.core.reachable import globals_of
from arena.search.jit.intrinsics import BUFFER, PRIMITIVES, WORD, WideType, call_self
from arena.search.jit.native import MachineCode
from arena.search.jit.struct_layout import StateLayout, StructLayout

ENTRY_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
OPTIONS = {**ENTRY_OPTIONS, "forceinline": True}
_TYPES = {"integer": types.int64, "boolean": types.boolean, "buffer": BUFFER}


@cache
def translate(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a copy of a function in which each call goes to a version that Numba can compile."""
    namespace = dict(function.__globals__)
    for name, callee in globals_of(function).items():
        if callee is function:
            namespace[name] = call_self
        elif inspect.isfunction(callee):
            namespace[name] = PRIMITIVES.get(callee) or compilable(callee)
    return FunctionType(function.__code__, namespace)


@cache
def compilable(function: Callable[..., Any]) -> Any:
    """Return a copy of a function that other compiled code can call."""
    is_recursive = function.__name__ in function.__code__.co_names
    is_inlined = not is_recursive and not hasattr(function, "not_inlined")
    return register_jitable(**(OPTIONS if is_inlined else ENTRY_OPTIONS))(translate(function))


class ObjectType(types.Type):
    """Numba's type for a pointer to a Python object's fields, copied into a C-like struct."""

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
    """Return Numba's type for an object's method, so that compiled code can call the method."""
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
    """Return a function through which compiled code calls a method in Python's interpreter.

    An exception that the method raises is passed on to the caller of the compiled code.
    """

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


@contextlib.contextmanager
def _enabled() -> Iterator[None]:
    """Turn Numba on inside a `with` block, even if the user turned it off to debug other code."""
    numba.config.reload_config()
    usual, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
    try:
        yield
    finally:
        numba.config.DISABLE_JIT = usual


def _field_type(words: int, is_buffer: bool) -> Any:
    """Return Numba's type for a field of a game state."""
    if is_buffer:
        return BUFFER
    return types.int64 if words == 1 else WideType(words)


def compile_search(
    function: Callable[..., int],
    step: Callable[..., int],
    context: StructLayout,
    state: StateLayout,
) -> dict[str, MachineCode]:
    """Compile a function and the `step` that it calls. Return the machine code of each, by name.

    Both have the form `function(context, state, *integers)`, and they may be the same function. The
    two layouts that are given describe the fields of the context object and of the game state.
    """
    compiled = {step.__name__: _compile_entry(translate(step), context, state)}
    if function is not step:
        # It calls the step that has just been compiled, which is nearly all of the work.
        caller = FunctionType(function.__code__, translate(function).__globals__ | compiled)
        compiled[function.__name__] = _compile_entry(caller, context, state)
    return {name: _machine_code_of(each, state) for name, each in compiled.items()}


def _compile_entry(function: Callable[..., int], context: StructLayout, state: StateLayout) -> Any:
    fields = [*map(_field_type, state.words, state.is_buffer)]
    state_type = types.BaseTuple.from_types(fields, state.python_class)
    integers = [types.int64] * (len(inspect.signature(function).parameters) - 2)
    signature = types.int64(ObjectType(context), state_type, *integers)
    with _enabled():
        return numba.njit(signature, no_cpython_wrapper=True, **ENTRY_OPTIONS)(function)


def _machine_code_of(entry: Any, state: StateLayout) -> MachineCode:
    (compiled,) = entry.overloads.values()
    _, _, (object_file, bitcode) = compiled.library.serialize_using_object_code()
    for needed in llvm.parse_bitcode(bitcode).functions:
        if needed.is_declaration and needed.name.startswith(("numba_", "NRT_")):
            raise TypeError(f"{entry.__name__} calls {needed.name}, which only Numba provides.")
    integers = len(compiled.signature.args) - 2
    return MachineCode(compiled.fndesc.llvm_func_name, 1 + sum(state.words) + integers, object_file)
