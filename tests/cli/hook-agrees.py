"""Compares the pytest hook's own readings with the programs'. Prints each difference, then a count.

usage: hook-agrees.py table FILE | random SEED COUNT | secrets SEED COUNT | messages FILE.xz...
"""
import hashlib
import json
import lzma
import random
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import flakeguard_pytest as hook

PIECES = [
    *" \n\t\r:,;.-+#=/\\\"'`()[]{}<>_", " ", " ", ", ", ", ", ":\n", "\r\n", "\x1b[31m", "#x1B[0m", "#x1B[1;", "\x1b[K",
    "\x07", "é", "日本", "😀", "\u00a0", "\ufffd[1m", "0", "7", "42", "503", "8080", "-1", "3.14", "0x7f3a",
    "abcd", "beef", "deadbeef", "a1", "x1y2z3", "utf8", "HTTP", "status", "code ", "StatusCode=", "signal ", "barcode",
    "Mon", "mon", "DEC", "PM", "Error", "timeout", "java.lang.", "self.", "_io.", "Foo", "/tmp/", "/Temp", "/_temp/",
    "/var/folders/", " /home/ci/", " C:\\", "file:/", "tmp", "tmpab_d12xy", "[a, a, a]", "(1, 2, 3)", "ab, ab",
    '"x" in "', "long " * 11, "123e4567-abcd-12d3-a456-426614174000", "2026-01-02T03:04:05Z", "\nE   ", '\n  File "',
    "\n>       ", "assert ", " == ", "200", "401", "expected ", "\nExpected: ", "\nReceived: ", "...",
    "failed", "\n> 3 | ",
    "\n\tat a.CartTest.lambda$pays$1(A.java:3)", "\n\tat a.Pool.take(B.java:3)", "\nCaused by: a.Oops", "@1f",
]
OPENINGS = ["", "", "", "", "Traceback (most recent call last):", "Failed", "pkg.Error"]


def rows(lines):
    names = next(lines).rstrip("\n").split("\t")
    for line in lines:
        yield dict(zip(names, (hook.decode(f"<{field}>")[1:-1] for field in line.rstrip("\n").split("\t"))))


def table(path):
    for case in rows(open(path, encoding="utf-8", newline="\n")):
        Path("list").write_bytes(case["list"].encode())
        report = SimpleNamespace(when="call", longrepr=case["message"])
        test = hook.id_of(case["test"].replace("::", ".py::", 1), None)
        objection = hook.objection(hook.read_list(Path("list")), test, case["cell"], hook.signatures_of(report))
        yield case["case"], "no" if objection else "yes", case["excused"]


def hooks_signatures(failure):
    raw, detail = hook.observed(*failure)
    message = hook.cleared(raw, [])
    return hook.signature_v2(message, detail), hashlib.sha256(hook.signature_v1(message).encode()).hexdigest()[:8]


def signatures(failures):
    """Writes each (message, body) as pytest does, and has the programs read them."""
    suite = ElementTree.Element("testsuite", name="pytest")
    for number, (message, body) in enumerate(failures):
        case = ElementTree.SubElement(suite, "testcase", classname="t", name=str(number))
        ElementTree.SubElement(case, "failure", message=hook.bin_xml_escape(message)).text = hook.bin_xml_escape(body)
    ElementTree.ElementTree(suite).write("report.xml", encoding="utf-8")
    observations = subprocess.check_output(["fg-junit2tsv", "--run", "1", "report.xml"])
    screened = subprocess.run(["fg-screen", "--json"], input=observations, stdout=subprocess.PIPE).stdout
    records = map(json.loads, screened.splitlines())
    theirs = {record["test"]: (record["screen"]["signature"], record["screen"]["aliases"][-1])
              for record in records if record["kind"] == "test"}
    for number, failure in enumerate(failures):
        yield failure, hooks_signatures(failure), theirs[f"t::{number}"]


def random_failures(seed, count):
    draw = random.Random(seed)

    def text():
        return draw.choice(OPENINGS) + "".join(draw.choices(pieces, k=draw.choice([0, 2, 5, 12, 30, 300])))

    for _ in range(count):
        pieces = draw.sample(PIECES, draw.choice([4, 12, 60]))
        yield text(), text()


def texts_with_secrets(seed, count):
    """Known shapes, whole or cut short, among noise."""
    draw = random.Random(seed)
    shapes = [line for name in ("shapes", "lookalikes")
              for line in (Path(__file__).parent / f"fixtures/secret-{name}.txt").read_text().splitlines()[1:]]
    shapes += ["ghp_SECRET!" + "a1" * 16, "eyJSECRET!.eyJSECRET!.SECRET!"]
    for _ in range(count):
        parts = [shape[:draw.choice([999, 999, draw.randrange(40)])] for shape in draw.choices(shapes, k=3)]
        parts += draw.choices([piece for piece in PIECES if piece.isprintable()], k=draw.randrange(5))
        draw.shuffle(parts)
        yield draw.choice(["", " "]).join(parts).replace("SECRET!", f"pw{draw.randrange(10**8):08}")


def ids(names):
    suite = ElementTree.Element("testsuite", name="pytest")
    for number, name in enumerate(names):
        ElementTree.SubElement(suite, "testcase", classname="t", name=hook.bin_xml_escape(f"t{number}[{name}]"))
    ElementTree.ElementTree(suite).write("report.xml", encoding="utf-8")
    observations = subprocess.check_output(["fg-junit2tsv", "--stored-ids", "--run", "1", "report.xml"], text=True)
    for number, row in enumerate(rows(iter(observations.split("\n")[:-1]))):
        yield names[number], hook.id_of(f"t.py::t{number}[{names[number]}]", None), row["test"]


def real_failures(paths):
    for path in paths:
        for row in rows(lzma.open(path, "rt", encoding="utf-8", newline="\n")):
            if row.get("message"):
                yield row["message"], ""


def main(mode, *arguments):
    if mode == "table":
        results = list(table(*arguments))
    elif mode == "random":
        results = list(signatures(list(random_failures(*map(int, arguments)))))
    elif mode == "secrets":
        texts = list(texts_with_secrets(*map(int, arguments)))
        results = [*signatures([(text, "") for text in texts]), *ids(texts)]
    else:
        results = list(signatures(sorted(set(real_failures(arguments)))))
    wrong = [result for result in results if result[1] != result[2]]
    for result in sorted(wrong, key=lambda result: len(repr(result)))[:10]:
        print("%r: the hook has %s, not %s" % result)
    print(f"{len(results) - len(wrong)} of {len(results)} agree")
    return bool(wrong or not results)


sys.exit(main(*sys.argv[1:]))
