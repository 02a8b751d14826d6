"""Makes Apache TVM's ROCm back end compile with bcresolve, and need no hipcc or ld.lld.

target = bcresolve.tvm.install("gfx1100").target
executable = tvm.compile(module, target)
"""

from __future__ import annotations

import math
import re
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Any

# This also registers TVM's own callbacks, which could otherwise come later and replace these.
import tvm

from ._errors import Error, ErrorCode
from ._options import Options
from ._resolver import Resolver
from ._results import Plan
from ._tvm_maths import maths_rules

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Adapter", "install"]

_NOTICE = Path(__file__).absolute().parent / "_tvm_notice.ll"
# A TVM that cannot ask a GPU compiles every kernel for groups of at most this size.
_TVM_GROUP_LIMIT = 256
_LARGEST_GROUP = 1024
_GROUP_LIMIT = re.compile(r'("amdgpu-flat-work-group-size"="1,)\d+')

# Renamed in TVM 0.22.
_register = getattr(tvm, "register_global_func", None) or tvm.register_func
_tir = getattr(tvm, "tirx", None) or tvm.tir
_stock_build = tvm.get_global_func("target.build.rocm", allow_missing=True)


class Adapter:
    """What `install` has registered."""

    def __init__(self, resolver: Resolver, plan: Plan) -> None:
        self.plan = plan
        self.wave_size = plan.wave_size
        self.target: Any = _tvm_target(plan)
        """The `tvm.target.Target` to compile for. TVM's own says wave 64 whatever the GPU."""
        self.last_ir: str | None = None
        """The module that TVM made last, before any optimisation."""
        self.last_code_object: bytes | None = None
        """Its code. A TVM without the ROCm runtime cannot write that to a file."""
        self._this_build = threading.local()
        self._resolver = resolver

    def _build(self, module: Any, target: Any) -> Any:
        text = self.last_ir = _unoptimised_ir(module, target)
        code: Future[bytes] = Future()
        built: Future[Any] = Future()
        try:
            # A core is idle while the module is read and split. The thread is never joined: after
            # Ctrl-C in a join, Python would exit without waiting for it.
            threading.Thread(target=self._wrap, args=(module, code, built)).start()
            code.set_result(self._compile(text))
        finally:
            code.cancel()
        return built.result()

    def _compile(self, text: str) -> bytes:
        output = self._resolver.compile(text.encode(), self.plan.target)
        if output.plan.wave_size != self.wave_size:
            raise Error(
                ErrorCode.CONFLICT,
                f"TVM generated code for wave size {output.plan.wave_size}, not {self.wave_size}",
                "call bcresolve.tvm.install() for that GPU, and compile for the result's .target",
            )
        self.last_code_object = output.data
        return output.data

    def _wrap(self, module: Any, code: Future[bytes], built: Future[Any]) -> None:
        """Only TVM's own build can make its runtime's module. So that gets kernels with no body,
        and its link gives their real code.
        """
        self._this_build.code = code
        try:
            nothing = _tir.Evaluate(0)
            empty = {name: each.with_body(nothing) for name, each in module.functions.items()}
            built.set_result(_stock_build(tvm.IRModule(empty, attrs=module.attrs), self.target))
        except Exception as error:
            built.set_exception(error)

    def _link(self, _placeholders: bytes) -> bytearray:
        return bytearray(self._this_build.code.result())


def _unoptimised_ir(module: Any, target: Any) -> str:
    """TVM's build for ROCm would generate the code twice before it shows any IR."""
    shared = {key: target.attrs[key] for key in ("mtriple", "mcpu", "mattr") if key in target.attrs}
    for_llvm = tvm.target.Target({"kind": "llvm", "opt-level": 0, **shared})
    text: str = tvm.get_global_func("target.build.llvm")(module, for_llvm).inspect_source("ll")
    if max(map(_group_size, module.functions.values()), default=0) <= _TVM_GROUP_LIMIT:
        return text
    return _GROUP_LIMIT.sub(rf"\g<1>{_LARGEST_GROUP}", text)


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
    if _stock_build is None:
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
    resolver = Resolver(**options)
    adapter = Adapter(resolver, resolver.resolve(target))
    maths_rules().enabled = options.get("lower_math") is not False
    # TVM's build for LLVM seeks its generator by LLVM's name for the target.
    generator = tvm.get_global_func("tvm.codegen.llvm.target_rocm")
    _register("tvm.codegen.llvm.target_amdgcn", generator, override=True)
    _register("target.build.rocm", adapter._build, override=True)
    _register("tvm_callback_rocm_bitcode_path", lambda: [str(_NOTICE)], override=True)
    _register("tvm_callback_rocm_link", adapter._link, override=True)
    return adapter
