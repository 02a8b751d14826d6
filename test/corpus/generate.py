"""generate.py FRONT-END FOLDER: writes a front end's modules, as it has them before the device
libraries are linked, to FOLDER/FRONT-END/NAME.TARGET.ll."""

import json
import lzma
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE / "programs"))


def xla(folder):
    """JAX needs a GPU to compile, so its module is committed."""
    text = lzma.decompress((HERE / "xla-train-step.gfx942.ll.xz").read_bytes())
    (folder / "train-step.gfx942.ll").write_bytes(text)


def tinygrad(folder):
    script = HERE / "programs/tinygrad_model.py"
    subprocess.run([sys.executable, script, "gfx1100", folder], check=True)


def triton(folder):
    """Beside each module go Triton's own code object, and what a launch of it needs."""
    import triton
    from triton._C.libtriton import llvm
    from triton.backends.compiler import GPUTarget
    from triton_kernels import KERNELS

    dumps = []
    link = llvm.link_extern_libs

    def dump_and_link(module, paths):
        dumps.append(str(module))
        link(module, paths)

    llvm.link_extern_libs = dump_and_link
    for target, wave_size in [("gfx942", 64), ("gfx950", 64), ("gfx1100", 32), ("gfx1250", 32)]:
        for name, source in KERNELS.items():
            compiled = triton.compile(source, target=GPUTarget("hip", target, wave_size))
            block = compiled.metadata.num_warps * wave_size
            launch = {"block": block, "shared_bytes": compiled.metadata.shared}
            (folder / f"{name}.{target}.ll").write_text(dumps.pop())
            (folder / f"{name}.{target}.hsaco").write_bytes(compiled.asm["hsaco"])
            (folder / f"{name}.{target}.json").write_text(json.dumps(launch))


def tvm(folder):
    import tvm
    from tvm_models import model

    build = tvm.get_global_func("target.build.rocm")
    modules = []

    def build_and_keep(module, target):
        modules.append(build(module, target))
        return modules[-1]

    tvm.register_global_func("target.build.rocm", build_and_keep, override=True)
    tvm.register_global_func("tvm_callback_rocm_bitcode_path", lambda: [], override=True)
    tvm.register_global_func("tvm_callback_rocm_link", bytearray, override=True)
    for name, chip in [("resnet18", "gfx90a"), ("gpt-f16", "gfx942")]:
        target = tvm.target.Target({"kind": "rocm", "mcpu": chip, "mattr": ["+wavefrontsize64"]})
        tvm.compile(model(name), target)
        (folder / f"{name}.{chip}.ll").write_text(modules.pop().inspect_source("llvm"))


if __name__ == "__main__":
    front_end, output = sys.argv[1], Path(sys.argv[2], sys.argv[1])
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir(parents=True)
    # With a kernel from its cache, Triton links nothing.
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(
            TRITON_DEFAULT_FP_FUSION="1", TRITON_CACHE_DIR=cache, XDG_CACHE_HOME=cache
        )
        {"xla": xla, "tinygrad": tinygrad, "triton": triton, "tvm": tvm}[front_end](output)
