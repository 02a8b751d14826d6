"""What every installed form must do."""

from code_objects import check_code_object
from parts import BUILD, INPUTS, SOURCE, device_libraries, hip_library, mock_gpu, program, run


def check_main_job(bin_dir, rocm):
    """In a sysroot that has 6.4.3 at /opt/rocm."""
    bcresolve = bin_dir / "bcresolve"
    assert run(bcresolve, "--version").stdout.startswith("bcresolve ")
    listed = run(bin_dir / "bcresolve-ls", "gfx90a").stdout.splitlines()
    assert str(rocm / "oclc_isa_version_90a.bc") in listed

    run(bcresolve, "compile", INPUTS / "exp.ll", "-t", "gfx1100", "-o", "k.hsaco")
    check_code_object("k.hsaco", "gfx1100", wave_size=32, version=5)

    # These two need the launcher and the shim.
    verify = ("verify", "gfx90a", "--require-gpu", "--hip-library", hip_library())
    run(bcresolve, *verify, variables=mock_gpu("gfx90a"))
    run(bcresolve, "run", "--", "cmp", "/opt/rocm-1.0.0/amdgcn/bitcode/ocml.bc", rocm / "ocml.bc")


def check_built_in_libraries(bin_dir, tree, targets=("gfx942",)):
    """In a sysroot with no ROCm."""
    as_by_default = {"BCRESOLVE_BUILT_IN": ""}
    verified = run(bin_dir / "bcresolve", "verify", "--strict", *targets, variables=as_by_default)
    [ocml] = tree.rglob("ocml.bc")
    assert verified.stdout.count(f"from {ocml.parent}") == len(targets)
    assert {path.name for path in ocml.parent.iterdir()} == {
        path.name for path in device_libraries().iterdir()
    }
    [licence] = tree.rglob("licences/ROCm.txt")
    assert "Advanced Micro Devices" in licence.read_text()


def loaded_libraries(tree):
    """What the loader finds for the binaries in `tree`, none of which may lead to the checkout."""
    binaries = [path for path in tree.rglob("*bcresolve*") if _is_elf(path)]
    assert len({path.resolve() for path in binaries}) == 7
    listing = run(program("ldd"), *binaries).stdout
    dynamic_sections = run(program("readelf"), "--dynamic", *binaries).stdout
    assert "not found" not in listing
    for folder in (BUILD, SOURCE):
        assert f"{folder}/" not in listing + dynamic_sections
    return listing


def _is_elf(path):
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
