"""What a job leaves behind: a JUnit report, the archive that holds it, and a log."""

from __future__ import annotations

import io
import zipfile
from dataclasses import dataclass
from typing import Mapping
from xml.sax.saxutils import escape, quoteattr

from .web import stamp


@dataclass
class Result:
    test: str  # classname::name
    message: str | None = None  # None is a pass
    source: str = ""  # the file in which the traceback ends

    @property
    def file(self) -> str:
        return self.test.partition("::")[0].replace(".", "/") + ".py"

    @property
    def traceback(self) -> str:
        frames = "".join(f'  File "{file}", line 12, in run\n' for file in (self.file, self.source) if file)
        return f"Traceback (most recent call last):\n{frames}{self.message}"


def junit(results: list[Result], started: int) -> bytes:
    cases = []
    for result in results:
        classname, _, name = result.test.partition("::")
        failure = "" if result.message is None else (
            f"<failure message={quoteattr(result.message)}>{escape(result.traceback)}</failure>")
        cases.append(f'<testcase classname={quoteattr(classname)} name={quoteattr(name)} time="0.25">'
                     f"{failure}</testcase>\n")
    failures = sum(result.message is not None for result in results)
    return ('<?xml version="1.0" encoding="utf-8"?>\n<testsuites>'
            f'<testsuite name="pytest" tests="{len(results)}" failures="{failures}" timestamp="{stamp(started)}">\n'
            f'{"".join(cases)}</testsuite></testsuites>\n').encode()


def printed(results: list[Result]) -> list[str]:
    lines = []
    for result in results:
        if result.message is not None:
            lines += [*result.traceback.split("\n"),
                      f"\x1b[31mFAILED\x1b[0m {result.file}::{result.test.partition('::')[2]} - {result.message}"]
    return lines


class Pipe(io.BytesIO):
    """Where it cannot seek, zipfile streams as upload-artifact does: no sizes or CRC in the local headers."""

    def seek(self, offset: int, whence: int = 0) -> int:
        raise OSError("not seekable")


def streamed_zip(files: Mapping[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    pipe = Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, (2026, 1, 1, 0, 0, 0)), content, method)
    return pipe.getvalue()


def archive(report: bytes, form: str) -> bytes:
    if form == "raw":
        return report
    if form == "unknown":
        return streamed_zip({"catch.xml": b"<Catch2TestRun/>"})
    if form == "other":
        return streamed_zip({"notes.txt": b"no report"})
    if form == "bomb":
        return streamed_zip({"junit.xml": report + b" " * (64 << 20)})
    whole = streamed_zip({"junit.xml": report}, zipfile.ZIP_STORED if form == "stored" else zipfile.ZIP_DEFLATED)
    return whole[:len(whole) // 2] if form == "corrupt" else whole
