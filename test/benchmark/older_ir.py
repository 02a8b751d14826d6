"""Bitcode that comgr 6.3.3 can read. Both sides of a comparison get the same."""

import re
import struct
import subprocess


def as_double(single):
    return "0x" + struct.pack(">d", *struct.unpack(">f", single)).hex()


# Hints and spellings that its LLVM predates. None changes what the code computes.
NEWER_WORDS = [
    (r"\bf0x(\w{8})\b", lambda match: as_double(bytes.fromhex(match[1]))),
    (r"(?<=float )\d\.\d{6}e[-+]\d\d", lambda match: as_double(struct.pack(">f", float(match[0])))),
    (r" -inf\b", " 0xFFF0000000000000"),
    (r"(make\.buffer\.rsrc)\.p8(.*?, i16[^,]*), i64", r"\1\2, i32"),
    (r"captures\(none\)", "nocapture"),
    (r" (captures|range)\([^)]*\)| initializes\(\(.*?\)\)", ""),
    (r" (nocreateundeforpoison|samesign|dead_on_return|nusw)\b", ""),
    (r"(getelementptr(?: inbounds)?|trunc)(?: nuw| nsw)+", r"\1"),
    (r"itofp nneg", "itofp"),
    (r"(?m)^target datalayout.*", ""),
    (r"(?m)^target triple.*", 'target triple = "amdgcn-amd-amdhsa"'),
    (r'(?m)^(!\d+ = !\{i32 \d, !"amdhsa_code_object_version", i32) \d+', r"\1 500"),
]


def older_bitcode(text):
    """None if it has more than hints that are too new."""
    for pattern, replacement in NEWER_WORDS:
        text = re.sub(pattern, replacement, text)
    # opt fills in the data layout.
    command = ["opt-19", "--strip-debug", "-o", "-"]
    result = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
    return result.stdout if result.returncode == 0 else None
