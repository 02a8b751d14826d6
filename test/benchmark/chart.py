"""chart.py TABLES SVG: draws the README's chart from what the benchmark has printed."""

import math
import re
import sys
from pathlib import Path
from xml.sax.saxutils import escape

# Each bar's label, and the start of its row.
BARS = {
    "HIP source, a small kernel (hipRTC)": r"\| `gelu.hip` \|",
    "HIP source, attention (hipRTC)": r"\| `attention.hip` \|",
    "OpenCL source, a small kernel": r"\| `gelu.cl` \|",
    "TVM's ResNet-18": r"\| TVM's ResNet-18 \|",
    "XLA's training step": r"\| XLA's training step \|",
    "The same, one kernel edited": r"\| XLA's training step \|[^#]*?one kernel edited \|",
    "Triton's kernels": r"\| Triton, ",
    "tinygrad's kernels": r"\| tinygrad, ",
}
LEFT, ROW, DECADE = 250, 26, 210


def draw(tables):
    ratios = {
        label: float(found[1])
        for label, start in BARS.items()
        if (found := re.search(start + ".*?([\\d.]+)\u00d7", tables))
    }
    height = ROW * len(ratios) + 44
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{height}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="8" y="20" font-weight="bold">Times as fast as comgr or hipRTC 6.3.3, '
        "on two cores (logarithmic)</text>",
    ]
    for index, (label, ratio) in enumerate(ratios.items()):
        y, width = 36 + ROW * index, DECADE * math.log10(ratio)
        lines += [
            f'<text x="8" y="{y + 14}">{escape(label)}</text>',
            f'<rect x="{LEFT + min(width, 0):.0f}" y="{y}" width="{abs(width):.0f}" height="18" '
            'fill="#3b6ea5"/>',
            f'<text x="{LEFT + max(width, 0) + 6:.0f}" y="{y + 14}">{ratio:.2g}&#215;</text>',
        ]
    return "\n".join([*lines, f'<path d="M{LEFT} 32V{height - 10}" stroke="black"/>', "</svg>\n"])


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(draw(Path(sys.argv[1]).read_text()))
