#!/usr/bin/env python3
"""usage: similar.py MESSAGES.tsv.xz

Stores a table of failures (time, test, message with its trace), changes one word in the first line
of each and drops one line of its trace, and counts how often fg-cause --store finds the original.
"""
import json
import lzma
import random
import re
import subprocess
import sys
import tempfile


def changed(lines: list[str], dice: random.Random) -> list[str]:
    word = dice.choice(list(re.finditer("[A-Za-z]{3,}", lines[0])))
    trace = lines[1:]
    if trace:
        del trace[dice.randrange(len(trace))]
    return [lines[0][:word.start()] + "otherwise" + lines[0][word.end():], *trace]


def main() -> None:
    dice = random.Random(1)
    table, questions = ["run\ttime\ttest\tstatus\tmessage\tdetail"], []
    with lzma.open(sys.argv[1], "rt") as rows:
        for run, row in enumerate(rows.read().split("\n")[1:-1]):
            time, test, text = row.split("\t")
            lines = text.split("\\n")
            if not re.search("[A-Za-z]{3}", lines[0]):
                continue
            table.append("\t".join([str(run), time, test, "fail", lines[0], "\\n".join(lines[1:])]))
            message, *trace = (line.replace("\\t", "\t") for line in changed(lines, dice))
            way = {"message": message, "detail": "\n".join(trace)}
            questions.append(json.dumps({"kind": "test", "test": f"like {test}", "signatures": [way]}))
    with tempfile.TemporaryDirectory() as store:
        subprocess.run(["fg-store", "add", "--store", store, "-"], input="\n".join(table) + "\n", text=True,
                       check=True, stdout=subprocess.DEVNULL)
        answers = subprocess.check_output(["fg-cause", "--store", store], input="\n".join(questions), text=True)
    first = listed = 0
    for record in map(json.loads, answers.splitlines()):
        found = [f"like {item['test']}" == record["test"] for item in record["cause"].get("similar", [])]
        first += any(found[:1])
        listed += any(found)
    print(f"{len(questions)} failures: the original's test is first for {first} and listed for {listed}")


if __name__ == "__main__":
    main()
