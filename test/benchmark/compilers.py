"""The contestants of compile_benchmark.py. Each gives a function from bitcode to a code object."""

import ctypes
import functools
import subprocess
import sys
import time
from ctypes import byref, c_bool, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Places:
    build: Path
    scratch: Path
    target: str = "gfx90a"

    @property
    def libraries(self):
        return self.build / "parts/rocm-device-libs-6.4.3/lib/amdgcn/bitcode"

    @property
    def hip_folder(self):
        return self.build / "parts/hip-runtime-amd-6.3.3/lib"

    def link_options(self):
        """For clang's driver, which comgr has inside."""
        stems = ["ocml", "ockl", f"oclc_isa_version_{self.target[3:]}", "oclc_abi_version_500"]
        stems += ["oclc_finite_only_off", "oclc_unsafe_math_off"]
        stems += [f"oclc_wavefrontsize64_{'on' if self.target.startswith('gfx9') else 'off'}"]
        stems += ["oclc_correctly_rounded_sqrt_on"]
        prefix = ("-Xclang", "-mlink-builtin-bitcode", "-Xclang")
        return [word for stem in stems for word in (*prefix, f"{self.libraries / stem}.bc")]

    def recipe_library(self):
        return ctypes.CDLL(self.build / "test/benchmark/libcompile-recipe.so")


def comgr_steps(places, kind, name, language, steps):
    """The numbers are those of amd_comgr.h. `steps` are actions, each with its options."""
    library = ctypes.CDLL(places.hip_folder / "libamd_comgr.so.2")
    executable_kind, link_executable = 8, 9

    def call(function, *arguments):
        if status := getattr(library, f"amd_comgr_{function}")(*arguments):
            raise RuntimeError(f"comgr's {function} gave {status}")

    def create(function, *arguments):
        call(function, *arguments, byref(handle := c_uint64()))
        return handle

    def compile_one(given):
        data, sets = create("create_data", kind), [create("create_data_set")]
        call("set_data", data, c_size_t(len(given)), given)
        call("set_data_name", data, name)
        call("data_set_add", sets[0], data)
        action = create("create_action_info")
        call("action_info_set_isa_name", action, f"amdgcn-amd-amdhsa--{places.target}".encode())
        call("action_info_set_language", action, language)
        for step, options in [*steps, (link_executable, [])]:
            call("action_info_set_option_list", action, c_strings(options), c_size_t(len(options)))
            sets.append(create("create_data_set"))
            call("do_action", step, action, sets[-2], sets[-1])
        result = create("action_data_get_data", sets[-1], executable_kind, c_size_t(0))
        call("get_data", result, byref(size := c_size_t()), None)
        call("get_data", result, byref(size), code := ctypes.create_string_buffer(size.value))
        for each in (data, result):
            call("release_data", each)
        for each in sets:
            call("destroy_data_set", each)
        call("destroy_action_info", action)
        return code.raw

    return compile_one


def c_strings(words):
    return (ctypes.c_char_p * len(words))(*(word.encode() for word in words))


def comgr(places):
    """The code generator links the libraries itself, which is sooner than an action for that."""
    bitcode_kind, llvm_ir, generate_code = 6, 5, 6
    steps = [(generate_code, ["-O3", "-w", *places.link_options()])]
    return comgr_steps(places, bitcode_kind, b"kernel.bc", llvm_ir, steps)


def comgr_source(places, language="opencl", options=()):
    source_kind, number = 1, {"opencl": 1, "hip": 4}[language]
    compile_with_libraries, generate_code = 15, 6
    # conda-forge's comgr has no headers, and its precompiled one names the path of its build.
    options = ["-O3", "-w", "-resource-dir", "/usr/lib/llvm-19/lib/clang/19", *options]
    if language == "opencl":
        options += ["-Xclang", "-finclude-default-header", "-Xclang", "-fdeclare-opencl-builtins"]
    steps = [(compile_with_libraries, options), (generate_code, ["-O3", "-w"])]
    return comgr_steps(places, source_kind, b"kernel." + language.encode(), number, steps)


def hiprtc(places):
    library = ctypes.CDLL(places.hip_folder / "libhiprtc.so.6")
    options = c_strings([f"--offload-arch={places.target}"])

    def compile_one(source):
        library.hiprtcCreateProgram(byref(program := c_void_p()), source, b"k.hip", 0, None, None)
        assert library.hiprtcCompileProgram(program, len(options), options) == 0
        library.hiprtcGetCodeSize(program, byref(size := c_size_t()))
        library.hiprtcGetCode(program, code := ctypes.create_string_buffer(size.value))
        library.hiprtcDestroyProgram(byref(program))
        return code.raw

    return compile_one


def clang(places):
    command = [
        "clang-22",
        "--target=amdgcn-amd-amdhsa",
        f"-mcpu={places.target}",
        "-O3",
        "-nogpulib",
        "-w",
    ]
    command += places.link_options()
    command += ["-x", "ir", "-", "-o", places.scratch / "clang.co"]

    def compile_one(bitcode):
        subprocess.run(command, input=bitcode, check=True)
        return command[-1].read_bytes()

    return compile_one


def recipe(places):
    function = places.recipe_library().compile_with_recipe
    function.restype = c_bool
    output = places.scratch / "recipe.co"

    def compile_one(bitcode):
        assert function(bytes(places.libraries), bitcode, c_size_t(len(bitcode)), bytes(output))
        return output.read_bytes()

    return compile_one


def create_handle(library, name, *arguments):
    handle = c_void_p()
    assert not getattr(library, name)(*arguments, byref(handle))
    return handle


def c_api(places, quick=False, cache_dir=None):
    """The build's own library and worker, with nothing between them and the caller."""
    library = ctypes.CDLL(next(places.build.glob("lib*/libbcresolve.so.0")))
    library.bcr_output_data.restype = c_void_p
    quick_switch = 8

    create = functools.partial(create_handle, library)
    options = create("bcr_options_create")
    library.bcr_options_set_device_lib_path(options, bytes(places.libraries))
    library.bcr_options_set_cache_dir(options, cache_dir and bytes(cache_dir))
    library.bcr_options_set_switch(options, quick_switch, quick)
    resolver = create("bcr_resolver_create", options)

    def compile_one(bitcode):
        module = create("bcr_module_from_memory", bitcode, c_size_t(len(bitcode)), None)
        output = create("bcr_compile", resolver, places.target.encode(), module, 3)
        code = ctypes.string_at(library.bcr_output_data(output), library.bcr_output_size(output))
        library.bcr_output_destroy(output)
        library.bcr_module_destroy(module)
        return code

    return compile_one


def part_times(places, bitcode):
    """With one worker: when the first part starts, and when each ends."""
    library = ctypes.CDLL(next(places.build.glob("lib*/libbcresolve.so.0")))
    create = functools.partial(create_handle, library)
    options = create("bcr_options_create")
    library.bcr_options_set(options, b"device_lib_path", bytes(places.libraries))
    library.bcr_options_set(options, b"jobs", b"1")
    resolver, code_object = create("bcr_resolver_create", options), 2
    job = create("bcr_job_create", code_object)
    module = create("bcr_module_from_memory", bitcode, c_size_t(len(bitcode)), None)
    library.bcr_job_add_input(job, module)
    library.bcr_job_add_target(job, places.target.encode())
    times = []
    note = ctypes.CFUNCTYPE(None)(lambda: times.append(time.perf_counter()))
    library.bcr_job_set_part_progress(job, note, None)
    create("bcr_build", resolver, job)
    return times


def import_wheel(places):
    sys.path.insert(0, str(places.build / "test/python/site"))
    import bcresolve

    return bcresolve


def wheel(places, **options):
    resolver = import_wheel(places).Resolver(device_lib_path=places.libraries, **options)
    return lambda bitcode: resolver.compile(bitcode, places.target).data


def wheel_source(places, language):
    library = import_wheel(places)
    compile_one = wheel(places)
    return lambda source: compile_one(library.Source(source, language))
