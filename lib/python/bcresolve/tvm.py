"""Makes Apache TVM's ROCm back end link the right device libraries, with no hipcc or ld.lld.

target = bcresolve.tvm.install("gfx1100").target
executable = tvm.compile(module, target)
"""

from __future__ import annotations

import math
import re
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

# This also registers TVM's own callbacks, which could otherwise come later and replace these.
import tvm

from ._errors import Error, ErrorCode
from ._options import Options
from ._resolver import Resolver, resolve
from ._results import Plan, WarningCode
from ._tvm_maths import maths_rules

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Adapter", "install"]

# Before this, LLVM takes the code object version from its command line, where the default is 4.
_FIRST_LLVM_TO_READ_VERSION_FLAG = 17
_VERSION_FLAGS = Path(__file__).absolute().parent / "_version_flags"
_OMISSIONS = Path(__file__).absolute().parent / "_tvm_omissions.ll"
# The functions of ockl that need what that file leaves out.
_NEEDS_OMISSIONS = re.compile(r"__ockl_(dm_|devmem_|sanitizer_)")
# A TVM that cannot ask a GPU compiles every kernel for groups of at most this size.
_TVM_GROUP_LIMIT = 256
_LARGEST_GROUP = 1024
_GROUP_LIMIT = re.compile(r'("amdgpu-flat-work-group-size"="1,)\d+')

# Renamed in TVM 0.22.
_register = getattr(tvm, "register_global_func", None) or tvm.register_func
_stock_build = tvm.get_global_func("target.build.rocm", allow_missing=True)


class Adapter:
    """What `install` has registered."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.wave_size = plan.wave_size
        self.target: Any = _tvm_target(plan)
        """The `tvm.target.Target` to compile for. TVM's own says wave 64 whatever the GPU."""
        self.last_code_object: bytes | None = None
        """What TVM compiled last. A TVM without the ROCm runtime cannot write it to a file."""
        self._this_build = threading.local()
        self._linker = Resolver(device_lib_path=plan.directory, environment={})

    def _build(self, module: Any, target: Any) -> Any:
        # The callback for the paths is told nothing of the kernels.
        self._this_build.needs_all_of_ockl = bool(_NEEDS_OMISSIONS.search(module.script()))
        self._this_build.code_object = None
        built = _stock_build(module, target)
        if max(map(_group_size, module.functions.values()), default=0) <= _TVM_GROUP_LIMIT:
            return built
        # Nothing changes the limit inside TVM, so its IR is compiled here, and a second build wraps
        # the result.
        text = _GROUP_LIMIT.sub(rf"\g<1>{_LARGEST_GROUP}", built.inspect_source("llvm"))
        self._this_build.code_object = self._linker.compile(text.encode(), self.plan.target).data
        return _stock_build(module, target)

    def _bitcode_paths(self) -> Any:
        paths = list(self.plan.paths)
        if not getattr(self._this_build, "needs_all_of_ockl", True):
            paths.insert(0, _OMISSIONS)
        # TVM sets no code object version, and LLVM's default may be too new for the chosen ROCm.
        # Linking a module that has the flag sets it in TVM's.
        flag = _VERSION_FLAGS / f"{self.plan.code_object_version}.ll"
        return tvm.runtime.convert([str(path) for path in (*paths, flag)])

    def _link(self, object_file: bytes) -> bytearray:
        output = self._linker.compile(bytes(object_file))
        # What TVM really generated, which its target alone does not settle.
        if problems := _contradictions(output.plan, self.plan):
            raise Error(
                ErrorCode.CONFLICT,
                f"TVM generated code for {'; '.join(problems)}",
                "call bcresolve.tvm.install() for that GPU, and compile for the result's .target",
            )
        self.last_code_object = getattr(self._this_build, "code_object", None) or output.data
        return bytearray(self.last_code_object)


def _thread_extents(statement: Any) -> Iterator[tuple[str, int]]:
    """Such as ("threadIdx.x", 64). One that is set at the launch counts as the largest."""
    if getattr(statement, "attr_key", "") == "thread_extent":
        yield str(statement.node.thread_tag), getattr(statement.value, "value", _LARGEST_GROUP)
    for inner in getattr(statement, "seq", [getattr(statement, "body", None)]):
        if inner is not None:
            yield from _thread_extents(inner)


def _group_size(kernel: Any) -> int:
    extents = dict(_thread_extents(kernel.body))
    return math.prod(size for tag, size in extents.items() if tag.startswith("threadIdx"))


def _contradictions(built: Plan, linked: Plan) -> list[str]:
    """The ways in which the code disagrees with the constants that were linked into it."""
    pairs = [
        ("", built.processor, linked.processor),
        ("code object version ", built.code_object_version, linked.code_object_version),
        ("wave size ", built.wave_size, linked.wave_size),
    ]
    return [f"{what}{found}, not {wanted}" for what, found, wanted in pairs if found != wanted]


def _shuffle_width(plan: Plan) -> int:
    """TVM shuffles with ds_bpermute, which on gfx10 and gfx11 stays within half a wave of 64."""
    return 32 if plan.processor.startswith(("gfx10", "gfx11")) else plan.wave_size


def _tvm_target(plan: Plan) -> Any:
    # A target ID has "xnack-" where LLVM has "-xnack".
    features = [feature[-1] + feature[:-1] for feature in plan.target.split(":")[1:]]
    features.append(f"+wavefrontsize{plan.wave_size}")
    return tvm.target.Target(
        {
            "kind": "rocm",
            "mcpu": plan.processor,
            "mattr": features,
            "thread_warp_size": _shuffle_width(plan),
        }
    )


def install(target: str | None = None, **options: Unpack[Options]) -> Adapter:
    """Replaces TVM's callbacks and its rules for maths, in this process and until the next call.

    `target` is a target ID, or None for the machine's GPU.
    """
    llvm_major = tvm.target.codegen.llvm_version_major(allow_none=True)
    if llvm_major is None or _stock_build is None:
        raise Error(
            ErrorCode.INCOMPATIBLE_LLVM,
            "this TVM was built without LLVM's AMDGPU target, so it cannot compile for AMD GPUs",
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
    if WarningCode.OLD_DATA_LAYOUT in plan.report.warning_codes:
        raise Error(
            ErrorCode.INCOMPATIBLE_LLVM,
            f"TVM's LLVM {llvm_major} cannot read the libraries in {plan.directory}",
            "use a newer ROCm",
        )
    adapter = Adapter(plan)
    maths_rules().enabled = options.get("lower_math") is not False
    _register("target.build.rocm", adapter._build, override=True)
    _register("tvm_callback_rocm_bitcode_path", adapter._bitcode_paths, override=True)
    _register("tvm_callback_rocm_link", adapter._link, override=True)
    return adapter
