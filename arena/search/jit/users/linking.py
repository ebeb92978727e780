"""Optimises LLVM's code for a user's function, and makes an object file of it."""

from llvmlite import binding as llvm

from arena.search.jit.native import processor

_USUAL_UNROLLING = 300
_LONG_PROGRAM = 150_000
"""More characters than this would take LLVM many seconds to unroll."""


def object_file_of(assembly: str) -> bytes:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    machine = target.create_target_machine(*processor(), opt=3, jit=True)
    module = llvm.parse_assembly(assembly)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    _optimise(module, machine, 2000 if len(assembly) < _LONG_PROGRAM else _USUAL_UNROLLING)
    return bytes(machine.emit_object(module))


def _optimise(module: llvm.ModuleRef, machine: llvm.TargetMachine, unrolling: int) -> None:
    """Loops over a board are short and of known length. Written out, they lose their tests of
    bounds and direction, so they are allowed more room than is usual."""
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(3))
    llvm.set_option("", f"--unroll-threshold-aggressive={unrolling}")
    try:
        builder.getModulePassManager().run(module, builder)
    finally:
        llvm.set_option("", f"--unroll-threshold-aggressive={_USUAL_UNROLLING}")
