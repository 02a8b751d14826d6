"""Makes Apache TVM's ROCm back end link the right device libraries, with no hipcc or ld.lld.

target = bcresolve.tvm.install("gfx1100").target
executable = tvm.compile(module, target)
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

# This also registers TVM's own callbacks, which could otherwise come later and replace these.
import tvm

from ._errors import Error, ErrorCode
from ._object_file import contradictions, link_code_object
from ._options import Options
from ._resolver import link, resolve
from ._results import Plan

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Adapter", "install"]

# Before this, LLVM takes the code object version from its command line, where the default is 4.
_FIRST_LLVM_TO_READ_VERSION_FLAG = 17
_VERSION_FLAGS = Path(__file__).absolute().parent / "_version_flags"
# ockl defines this function weakly, so TVM links it, and all that it calls, into every kernel.
_OCKL_PROBE = b"""
target triple = "amdgcn-amd-amdhsa"
@probe = addrspace(1) global ptr @__ockl_sanitizer_report
declare void @__ockl_sanitizer_report(i64, i64, i64, i64, i64, i64, i64, i64)
"""


class Adapter:
    """What `install` has registered."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.wave_size = plan.wave_size
        self.target: Any = _tvm_target(plan)
        """The `tvm.target.Target` to compile for. TVM's own says wave 64 whatever the GPU."""
        self.last_code_object: bytes | None = None
        """What TVM compiled last. A TVM without the ROCm runtime cannot write it to a file."""
        self._omits_ockl = not _tvm_can_link_ockl(plan)

    def _bitcode_paths(self) -> Any:
        paths = [
            path
            for path in self.plan.paths
            if not (self._omits_ockl and path.name.startswith("ockl."))
        ]
        # TVM sets no code object version, and LLVM's default may be too new for the chosen ROCm.
        # Linking a module that has the flag sets it in TVM's.
        flag = _VERSION_FLAGS / f"{self.plan.code_object_version}.ll"
        return tvm.runtime.convert([str(path) for path in (*paths, flag)])

    def _link(self, object_file: bytes) -> bytearray:
        # TVM does not tell the other callback its target, so this is the first chance to notice.
        if problems := contradictions(bytes(object_file), self.plan):
            raise Error(
                ErrorCode.CONFLICT,
                f"TVM generated code for {'; '.join(problems)}",
                "call bcresolve.tvm.install() for that GPU, and compile for the result's .target",
            )
        try:
            code_object = link_code_object(bytes(object_file))
        except Error as error:
            if self._omits_ockl and "__ockl_" in error.message:
                fix = f"use a newer ROCm: TVM cannot link the ockl in {self.plan.directory}"
                raise Error(error.code, error.message, fix) from None
            raise
        self.last_code_object = code_object
        return bytearray(code_object)


def _tvm_can_link_ockl(plan: Plan) -> bool:
    """TVM marks every library function alwaysinline, and then rejects any that is noinline."""
    try:
        linked = link(
            _OCKL_PROBE,
            plan.target,
            text=True,
            device_lib_path=plan.directory,
            code_object_version=plan.code_object_version,
            environment={},
        )
    except Error as error:
        if error.code is ErrorCode.UNDEFINED_SYMBOL:
            return True
        raise
    return b" noinline " not in linked.data


def _tvm_target(plan: Plan) -> Any:
    # A target ID has "xnack-" where LLVM has "-xnack".
    features = [feature[-1] + feature[:-1] for feature in plan.target.split(":")[1:]]
    features.append(f"+wavefrontsize{plan.wave_size}")
    return tvm.target.Target(
        {
            "kind": "rocm",
            "mcpu": plan.processor,
            "mattr": features,
            "thread_warp_size": plan.wave_size,
        }
    )


def install(target: str | None = None, **options: Unpack[Options]) -> Adapter:
    """Replaces TVM's bitcode and link callbacks, in this process and until the next call.

    `target` is a target ID, or None for the machine's GPU.
    """
    llvm_major = tvm.target.codegen.llvm_version_major(allow_none=True)
    if llvm_major is None:
        raise Error(
            ErrorCode.INCOMPATIBLE_LLVM,
            "this TVM was built without LLVM, so it cannot compile for AMD GPUs",
            "use the apache-tvm wheel, or build TVM with USE_LLVM",
        )
    if options.get("daz") or options.get("asan"):
        raise Error(
            ErrorCode.INVALID_ARGUMENT,
            "TVM's kernels always keep denormals, and it cannot link the sanitizer's runtime",
            "leave out daz and asan",
        )
    options["daz"] = False
    options["llvm_major"] = options.get("llvm_major") or llvm_major
    if llvm_major < _FIRST_LLVM_TO_READ_VERSION_FLAG:
        options["code_object_version"] = options.get("code_object_version") or 4
    plan = resolve(target, **options)
    # The resolver only warns of this, because some compilers replace the layout as they read.
    if any("rejects the data layout" in warning for warning in plan.report.warnings):
        raise Error(
            ErrorCode.INCOMPATIBLE_LLVM,
            f"TVM's LLVM {llvm_major} cannot read the libraries in {plan.directory}",
            "use a newer ROCm",
        )
    adapter = Adapter(plan)

    # Renamed in TVM 0.22.
    register = getattr(tvm, "register_global_func", None) or tvm.register_func
    register("tvm_callback_rocm_bitcode_path", adapter._bitcode_paths, override=True)
    register("tvm_callback_rocm_link", adapter._link, override=True)
    return adapter
