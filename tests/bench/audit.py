#!/usr/bin/env python3
"""usage: audit.py TRIES [WORD [FG-AUDIT-ARGUMENT...]]

Audits each test of tests/lab/axes TRIES times, or those whose row in causes.tsv holds WORD, and
counts how often the right axis and no other is named. The arguments replace the lab's own runner.
"""
import collections
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

LAB = Path(__file__).resolve().parent.parent / "lab" / "axes"


def audit(folder: str, test: str, arguments: list[str]) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        project = shutil.copytree(LAB / folder, Path(scratch, folder))
        said = subprocess.run(["fg-audit", "--test", test, *arguments], cwd=project, text=True, capture_output=True,
                              stdin=subprocess.DEVNULL, env={**os.environ, "TMPDIR": scratch})
    return json.loads(said.stdout or sys.exit(said.stderr))["audit"]


def processor_seconds() -> float:
    return os.times().children_user + os.times().children_system


def main() -> None:
    if "RATES_PORT" not in os.environ:
        os.execv(sys.executable, [sys.executable, str(LAB / "with_rates.py"), sys.executable, *sys.argv])
    tries, word = int(sys.argv[1]), "".join(sys.argv[2:3])
    print("folder\tcause\tright\ttries\tcpu_seconds_each\tother_answers\tnot_settled")
    for row in (LAB / "causes.tsv").read_text().splitlines()[1:]:
        if word not in row:
            continue
        folder, test, cause = row.split("\t")
        start = processor_seconds()
        audits = [audit(folder, test, sys.argv[3:] or ["--runner", "./run"]) for _ in range(tries)]
        answers = collections.Counter("+".join(each["causes"]) or "none" for each in audits)
        unsettled = collections.Counter(f"{axis['axis']} {axis['result']}" for each in audits for axis in each["axes"]
                                        if axis["result"] in ("unclear", "not_tried"))
        print(folder, cause, answers.pop(cause, 0), tries, f"{(processor_seconds() - start) / tries:.1f}",
              dict(answers), dict(unsettled), sep="\t", flush=True)


if __name__ == "__main__":
    main()
