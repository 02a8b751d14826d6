"""What every installed form must do, in a sysroot that has 6.4.3 at /opt/rocm."""

from code_objects import check_code_object
from parts import BUILD, INPUTS, SOURCE, hip_library, mock_gpu, program, run


def check_main_job(bin_dir, rocm):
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


def loaded_libraries(tree):
    """What the loader finds for the binaries in `tree`, none of which may lead to the checkout."""
    binaries = [path for path in tree.rglob("*bcresolve*") if _is_elf(path)]
    assert len({path.resolve() for path in binaries}) == 6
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
