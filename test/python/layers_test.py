"""Includes run one way between the folders."""

import re

from parts import SOURCE

# Each may include only itself and those before it.
LAYERS = [
    *("support", "target", "search", "plan", "llvm_versions", "translate", "libraries", "link"),
    *("resolver", "os", "object", "emulator", "protocol", "driver", "export", "launch", "checks"),
    "capi",
]
CORE = LAYERS[: LAYERS.index("os")]


def folder_of(layer):
    return SOURCE / "lib" / ("core" if layer in CORE else "") / layer


def includes_below(folder):
    files = [path for path in folder.rglob("*") if path.suffix in (".c", ".cpp", ".h")]
    assert files
    for path in files:
        for layer, header in re.findall(r'(?m)^#include "(\w+)/(.*)"', path.read_text()):
            yield path.relative_to(SOURCE), layer, header


def test_every_folder_has_a_place():
    folders = {path.name for top in ("lib", "lib/core") for path in (SOURCE / top).glob("*/")}
    assert folders - {"core", "python", "shim", "CMakeLists.txt"} == set(LAYERS)


def test_a_folder_includes_only_those_below_it():
    upward = [
        f"{path}: {layer}/{header}"
        for index, own in enumerate(LAYERS)
        for path, layer, header in includes_below(folder_of(own))
        if layer not in LAYERS[: index + 1]
    ]
    assert upward == []


def test_the_clients_reach_the_library_only_through_its_c_api():
    # Headers in C, with nothing to link.
    shared = {"write_all.h", "escape_controls.h", "release_table.h"}
    for client in ("lib/shim", "tools/cli"):
        included = {
            header for _, layer, header in includes_below(SOURCE / client) if layer != "shim"
        }
        assert included <= shared
