#!/usr/bin/env python3
"""Reports how signatures group real failure messages, and what fg-cause makes of each as a flake.

usage: tests/bench/signatures.py MESSAGES.tsv.xz [SEED]

The table has the columns time, test and message. The programs come from PATH.
With a seed it prints two samples to label instead: signatures that several tests share, and tests with several
signatures. They leave out the third of the tests on which version 2 was developed.
"""

from __future__ import annotations

import hashlib
import json
import lzma
import random
import subprocess
import sys
from collections import Counter, defaultdict
from typing import Any


def run(program: str, text: str) -> list[dict[str, Any]]:
    output = subprocess.run([program], input=text, encoding="utf-8", check=True, stdout=subprocess.PIPE).stdout
    return [json.loads(line) for line in output.split("\n") if line]


def is_held_out(test: str) -> bool:
    return hashlib.sha256(test.encode()).digest()[0] % 3 != 0


def outline(message: str) -> str:
    """The first line, and the project's first two frames."""
    first, *rest = message.split("\\n")
    frames = [line.rsplit("(", 1)[0].rsplit(".", 1)[-1] + "(" + line.rsplit("(", 1)[-1]
              for line in rest if "at org.apache." in line]
    return f"{first[:260]} @ {' '.join(frames[:2])}"


def print_samples(failures: list[tuple[str, str, str]], seed: int) -> None:
    """Each failure is a test, a signature and a message."""
    for title, key, other in (("shared signatures", 1, 0), ("tests with several signatures", 0, 1)):
        groups: dict[str, dict[str, str]] = defaultdict(dict)
        for failure in sorted(failures):
            groups[failure[key]].setdefault(failure[other], failure[2])
        names = sorted(name for name, group in groups.items() if len(group) > 1)
        print(f"{len(names)} {title}")
        for number, name in enumerate(random.Random(seed).sample(names, min(20, len(names))), 1):
            print(f"{number}. {name} ({len(groups[name])})")
            for message in list(groups[name].values())[:5]:
                print("   ", outline(message))


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with lzma.open(sys.argv[1], "rt", encoding="utf-8") as table:
        rows = [line.rstrip("\n").split("\t") for line in table][1:]
    # Each message poses as a test of its own, so that each gets a record.
    observations = "".join(f"{n}\t{n}\tfail\t{message}\n" for n, (_, _, message) in enumerate(rows))
    records = [r for r in run("fg-stats", "run\ttest\tstatus\tmessage\n" + observations) if r["kind"] == "test"]
    if len(sys.argv) == 3:
        failures = [(rows[int(r["test"])][1], r["signatures"][0]["signature"], rows[int(r["test"])][2])
                    for r in records]
        print_samples([failure for failure in failures if is_held_out(failure[0])], int(sys.argv[2]))
        return
    groups: dict[str, list[str]] = defaultdict(list)
    ways: dict[str, list[str]] = defaultdict(list)
    for record in records:
        test, signature = rows[int(record["test"])][1], record["signatures"][0]["signature"]
        groups[signature].append(test)
        ways[test].append(signature)
    print(f"{len(records)} messages, {len(ways)} tests, {len(groups)} signatures, "
          f"{sum(len(set(tests)) > 1 for tests in groups.values())} shared by several tests")
    print(f"{sum(len(seen) > 1 for seen in ways.values())} tests failed more than once, "
          f"{sum(len(set(seen)) > 1 for seen in ways.values())} of them under several signatures")
    for tests in sorted(groups.values(), key=len, reverse=True)[:3]:
        print(f"a signature with {len(tests)} messages of {len(set(tests))} tests")
    flakes = "".join(json.dumps({**record, "verdict": "flaky"}) + "\n" for record in records)
    for name, count in Counter(record["cause"]["name"] for record in run("fg-cause", flakes)).most_common():
        print(count, name)


if __name__ == "__main__":
    main()
