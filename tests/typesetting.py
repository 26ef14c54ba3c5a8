"""Typesetting a table with a real TeX. Tests that use it have the marker `tex`."""

import re
import subprocess

_FAULT = re.compile(r"^(?:!|Overfull|Missing character|LaTeX Warning:).*", re.MULTILINE)


def typeset(tex, folder):
    """Fail unless it has labels and fits a plain `article`. Give the path of the PDF."""
    assert tex.count(r"\label{tab:") == tex.count(r"\begin{table}") > 0
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (folder / "paper.tex").write_text(f"{start}\n{tex}\n\\end{{document}}\n", encoding="utf-8")
    for _ in range(2):  # the second run knows the labels
        command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
        run = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    faults = _FAULT.findall((folder / "paper.log").read_text(errors="replace"))
    assert not faults, faults
    assert run.returncode == 0
    return folder / "paper.pdf"
