"""A part of flakeguard_pytest.py; see assemble.awk."""
from __future__ import annotations

import re
from pathlib import Path

# What the change may have done to a test, as fg-screen(1) judges it.


def exercises(file: Path, changed: list[Path]) -> bool:
    """Whether the change touches a test's file, a conftest.py above it, or a module that it imports or is named for."""
    source = file.read_text(errors="replace") if file.is_file() else ""
    imports = re.findall(r"(?m)^\s*(?:from|import)\s(?:[^(\n]*\([^)]*\)|.*)", source)
    names = {*re.findall(r"\w+", " ".join(imports)), re.sub("^test_|_test$", "", file.stem)}
    return any(path == file or (path.name == "conftest.py" and path.parent in file.parents)
               or (path.suffix == ".py" and (path.parent.name if path.stem == "__init__" else path.stem) in names)
               for path in changed)


def far_above(rate: float, runs: int, failures: int) -> bool | None:
    """None while more runs are needed. The test is that of lib/screen/rules/rate.c."""
    known = max(rate, 0.05)
    odds = ((1 + known) / 2 / known) ** failures * 0.5 ** (runs - failures)
    if odds >= 100:
        return True
    return False if odds <= 0.05 or runs >= 20 else None


def rate_of(text: str) -> float:
    try:
        return float(text.rstrip("% ").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return 0
