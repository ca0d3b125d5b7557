"""Remove the steps of numba's compilation whose output is never executed.

numba optimises every function and gives it two wrappers, although most are called only by other
compiled functions, which link their LLVM IR. Here only an entry point, a kernel that Python calls,
is optimised and gets machine code.
"""

import gc
import inspect
from typing import Any

import llvmlite.binding as llvm
from numba import TypingError, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes

# Without `instruction_combine`, the entry point's pipeline leaves some loops unvectorised.
CLEANUP_PASSES = ("sroa", "simplify_cfg", "instruction_combine", "simplify_cfg", "refprune")


class EntryCompiler(Compiler):  # type: ignore[misc]
    """Compiles a kernel that Python calls."""

    has_python_wrapper = True

    def compile_extra(self, function: Any) -> Any:
        """Compile `function`, and what it calls, with `KernelLibrary` and no garbage collection.

        numba's global lock is held, so a host process that uses numba itself is not affected.
        """
        codegen = self.state.targetctx.codegen()
        library_class, was_gc_enabled = codegen._library_class, gc.isenabled()
        try:
            gc.disable()
            codegen._library_class = KernelLibrary if self.state.flags.nrt else CompactLibrary
            result = super().compile_extra(function)
            if not self.state.flags.nrt:
                self._reject_returned_arrays()
            return result
        finally:
            codegen._library_class = library_class
            if was_gc_enabled:
                gc.enable()

    def define_pipelines(self) -> Any:
        # As `njit` options, these flags would be in the cache key of numba's implementations,
        # such as that of np.empty, which would then compile for entry points and again for callees.
        self.state.flags.no_cpython_wrapper = not self.has_python_wrapper
        self.state.flags.no_cfunc_wrapper = True
        [pipeline] = super().define_pipelines()
        skipped_passes = {NopythonRewrites}  # It fuses array expressions, which kernels avoid.
        if not any(map(inspect.iscode, self.state.func_id.code.co_consts)):
            skipped_passes.add(InlineClosureLikes)
        pipeline.passes = [entry for entry in pipeline.passes if entry[0] not in skipped_passes]
        return [pipeline]

    def _reject_returned_arrays(self) -> None:
        """Without reference counts, an array that crosses a return is leaked or freed twice."""
        state = self.state
        return_types = [state.return_type] + [
            signature.return_type
            for call, signature in state.calltypes.items()
            if getattr(call, "op", None) == "call"
            and isinstance(state.typemap[call.func.name], types.Dispatcher)
        ]
        if any(state.targetctx.data_model_manager[t].contains_nrt_meminfo() for t in return_types):
            raise TypingError(
                f"The compact kernel {state.func_id.func_name} returns an array, "
                "or calls a kernel that does."
            )


class CalleeCompiler(EntryCompiler):
    """Compiles a kernel that another kernel calls."""

    has_python_wrapper = False


class KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """The LLVM module of one function, which has machine code only if it has a Python wrapper."""

    has_python_wrapper = False

    def add_ir_module(self, ir_module: Any) -> None:
        self.has_python_wrapper |= ir_module.name == "wrapper"
        if self.has_python_wrapper or ir_module.name != "cfunc_wrapper":
            super().add_ir_module(ir_module)

    def serialize_using_object_code(self) -> Any:
        """Nothing links an entry point, so store the names of its symbols in place of its IR."""
        if not self.has_python_wrapper:
            return super().serialize_using_object_code()
        symbols = "".join(
            f'@"{function.name}" = global i8 0\n'
            for function in _list_definitions(self._final_module)
        )
        bitcode = llvm.parse_assembly(symbols).as_bitcode()
        return self.name, "object", (self._get_compiled_object(), bitcode)

    def _optimize_functions(self, module: Any) -> None:
        """Only shrink the IR: the entry point that links it runs the whole pipeline."""
        module.data_layout = self._codegen._data_layout
        self._run_passes(module, *CLEANUP_PASSES)
        if module.name == "wrapper":  # It only converts arguments.
            for function in _list_definitions(module):
                function.add_function_attribute("noinline")
                function.add_function_attribute("optnone")

    def _optimize_final_module(self) -> None:
        module = self._final_module
        if self.has_python_wrapper:
            # Each entry point has its own optimised copy of a callee. As weak symbols, all copies
            # would resolve to the first one loaded, so rounding could depend on the order of jobs.
            _replace_linkage(module, llvm.Linkage.linkonce_odr, llvm.Linkage.internal)
            pass_manager, pass_builder = self._codegen._module_pass_manager()
            pass_manager.run(module, pass_builder)
            return
        _replace_linkage(module, llvm.Linkage.external, llvm.Linkage.linkonce_odr)
        self._shared_module = module.clone()  # Callers link this one.
        self._run_passes(module, "global_dead_code_eliminate")  # Every linkonce_odr function.

    def _run_passes(self, module: Any, *pass_names: str) -> None:
        pass_manager = llvm.create_new_module_pass_manager()
        for name in pass_names:
            getattr(pass_manager, f"add_{name}_pass")()
        pass_manager.run(module, self._codegen._pass_builder())


class CompactLibrary(KernelLibrary):
    """A module that is optimised for size."""

    def _optimize_functions(self, module: Any) -> None:
        if module.name != "wrapper":
            for function in _list_definitions(module):
                function.add_function_attribute("optsize")
        super()._optimize_functions(module)


def _list_definitions(module: Any) -> list[Any]:
    return [function for function in module.functions if not function.is_declaration]


def _replace_linkage(module: Any, old_linkage: Any, new_linkage: Any) -> None:
    for function in _list_definitions(module):
        if function.linkage == old_linkage:
            function.linkage = new_linkage
