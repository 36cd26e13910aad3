"""FlakeGuard's pytest hook: makes a plain pytest honour .flakeguard/quarantine. See flakeguard-pytest(7).

It is copied into projects that have none of our programs, so it stands alone. It changes the exit status and
adds to the summary; every report keeps each test's real outcome.
"""
# Older versions of pluggy have no types.
# mypy: allow-untyped-decorators
from __future__ import annotations

import hashlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Generator, Iterator, NamedTuple

import pytest
from _pytest.junitxml import bin_xml_escape, mangle_test_address

from pytest_base import BaseSearch, CannotTell
from pytest_change import exercises, far_above, rate_of
from pytest_secrets import cleared, cleared_id, own_secrets
from pytest_signature import signature_v1, signature_v2

LIST = ".flakeguard/quarantine"
SETTINGS = ".flakeguard/config"
RERUNS = 3
MAX_RERUN_TESTS = 50
RERUN_SECONDS = 300


# A test's id and message, as fg-junit2tsv takes them from pytest's JUnit report.

REPORTED_COLOUR = re.compile(rb"(?:\xef\xbf\xbd|#x1B|&#27;|\x1b)\[[0-9;]*[mK]|\r(?=\n)")
SAYS_NOTHING = re.compile(rb"(?i)(?:test )?fail(?:ed|ure)|(?:build )?error|\(null\)|null|collection failure|")


def clip(text: bytes, limit: int) -> bytes:
    return text[:limit].decode(errors="ignore").encode()


def id_of(nodeid: str, prefix: str | None) -> str:
    *classes, name = mangle_test_address(nodeid)
    whole = "::".join(filter(None, [".".join(filter(None, [prefix, *classes])), bin_xml_escape(name)])).encode()
    if len(whole) > 2000:
        whole = clip(whole, 1987) + b"~" + hashlib.sha256(whole).hexdigest()[:12].encode()
    return cleared_id(whole).decode(errors="replace")


def observed(message: str, body: str) -> tuple[bytes, bytes]:
    """The message and the detail."""
    body = re.sub(r"\r\n?", "\n", body)  # as XML reads it
    text, trace = (REPORTED_COLOUR.sub(b"", bin_xml_escape(part).encode()).strip() for part in (message, body))
    detail = trace
    if len(trace) > 4000:
        detail = clip(trace, 1990) + b"\n[...]\n" + trace[len(clip(trace, len(trace) - 2000)):]
    if trace and (SAYS_NOTHING.fullmatch(text) or text.startswith(b"Traceback (most recent")):
        if b"\nE   " in trace:
            trace = trace[trace.index(b"\nE   ") + 2:].lstrip()
        elif trace.startswith(b"Traceback (most recent call last):"):
            exception = re.search(rb"(?s)\n([^ ].*)", trace[trace.rfind(b'\n  File "') + 1:])
            trace = exception[1] if exception else trace
        lines = trace.split(b"\n", 2)
        text = b"\n".join(lines[:2]) if lines[0].endswith(b":") else lines[0]
    return clip(text, 1000), detail


def signatures_of(report: pytest.TestReport) -> list[str]:
    """The failure's signature, then the others under which a list may know it."""
    crash = getattr(report.longrepr, "reprcrash", None)
    message = str(report.longrepr) if crash is None else crash.message
    if report.when != "call":
        message = f'failed on {report.when} with "{message}"'
    text, detail = observed(message, str(report.longrepr))
    forms = [(cleared(text, []), detail), (cleared(text, own_secrets()), cleared(detail, own_secrets()))]
    return [signature for said, body in forms for signature in
            (signature_v2(said, body), signature_v2(said, b""), signature_v1(said))] + [signature_v1(text)]


# The list; see flakeguard-quarantine(5).

SPACE = " \t\n\r\f\v"
NOT_LISTED = re.compile(r"(?:^|/)(?:\.|README)|(?:~|#|\.bak|\.orig|\.rej|\.md)(?:/|$)")
FIELDS = {"cell": r"(?s).+", "signature": r"(?i)[0-9]+:[0-9a-f]+", "since": r"(?s).*[0-9].*|",
          "rate": r"[0-9.,eE+ -]+%?|", "issue": r"(?s).*"}


class Line(NamedTuple):
    test: str
    cells: list[str]
    signatures: list[str]
    tracked: bool
    rate: float


def decode(text: str) -> str:
    text = text[1:-1] if len(text) > 2 and text[0] == text[-1] == '"' else text
    return re.sub(r"\\([tnr\\])", lambda found: "\t\n\r\\"["tnr\\".index(found[1])], text)


def parse(name: str, data: bytes) -> Iterator[Line]:
    text = data.decode(errors="replace")
    if "\0" in text:
        raise CannotTell(f"{name} is not plain text; save it as UTF-8")
    for number, row in enumerate(text.split("\n" if "\n" in text else "\r"), 1):
        test, *fields = (part.strip(SPACE) for part in row.lstrip("\ufeff").lstrip(" \t").split("\t"))
        if not test or test.startswith("#"):
            continue
        if test.startswith("<<<<<<< "):
            raise CannotTell(f"{name}:{number}: this file holds a merge conflict; resolve it")
        if not fields and test[-1] not in '])"' and re.search(f"(?i)[ ,;](?:{'|'.join(FIELDS)})=", test):
            raise CannotTell(f"{name}:{number}: put a tab before each field")
        values: dict[str, list[str]] = {key: [] for key in FIELDS}
        for field in fields:
            if field.startswith("#"):
                break
            field = re.sub(r'(?s)^"(.*)"$', r"\1", field)
            if not field:
                continue
            key, equals, value = field.partition("=")
            key, value = key.strip(SPACE).lower(), decode(value.strip(SPACE))
            if not equals or key not in FIELDS or not re.fullmatch(FIELDS[key], value):
                raise CannotTell(f"{name}:{number}: bad field '{field}'; flakeguard-quarantine(5) lists them")
            values[key].append(value)
        test = cleared_id(decode(test).encode()).decode(errors="replace")
        yield Line(test, values["cell"], [one.lower() for one in values["signature"]], any(values["issue"]),
                   rate_of("".join(values["rate"][-1:])))


def read_list(path: Path) -> list[Line]:
    files = [path] if path.is_file() else [file for file in sorted(path.rglob("*")) if file.is_file()
                                           and not NOT_LISTED.search(file.relative_to(path).as_posix())]
    return [line for file in files for line in parse(str(file), file.read_bytes())]


def glob_matches(glob: str, text: str) -> bool:
    ends = {0}
    for part in re.findall(r"(?s)\\?.", glob):
        if part == "*":
            ends = set(range(min(ends, default=len(text) + 1), len(text) + 1))
        else:
            ends = {at + 1 for at in ends if at < len(text) and (part == "?" or text[at] == part[-1])}
    return len(text) in ends


def without_shard(name: str) -> str:
    """The usual spellings of lib/records/shard.c."""
    total = r"[ _-]*(?:/|of)[ _-]*\d{1,3}"
    shard = rf"(?<![a-z])(?:shard|part|partition|split|chunk|slice)[ _:.#=-]*\d{{1,3}}(?:{total})?|" \
        rf"(?<![a-z0-9.])\d{{1,3}}{total}"
    shard = rf"(?:{shard})(?![a-z0-9]|\.\d)"
    return re.sub(rf"(?i)[ ,_/:-]*[(\[]{shard}[)\]]|(?<![^(\[]){shard}[ ,_/:-]*|[ ,_/:-]*{shard}", "", name, count=1)


def names_cell(glob: str, job: str) -> bool:
    cell = without_shard(job)
    return glob_matches(glob, job) or cell != job and any(
        glob_matches(one, name) for one in (glob, without_shard(glob)) for name in (job, cell))


def objection(lines: list[Line], test: str, cell: str, signatures: list[str]) -> str | None:
    """Why the list does not cover this failure, or None if it does."""
    own = [line for line in lines if line.test == test]
    here = [line for line in own if not line.cells or any(names_cell(glob, cell) for glob in line.cells)]
    if not own:
        return "it is not quarantined"
    if not here:
        return "it is quarantined only in other cells; this is " + (f"'{cell}'" if cell else "unnamed") + \
            " (set FLAKEGUARD_CELL to name it)"
    if all(line.signatures and set(signatures).isdisjoint(line.signatures) for line in here):
        return f"it is quarantined, but failed in a new way (signature {signatures[0]})"
    return None


# What CI and git say about this run.

def env(name: str) -> str:
    return os.environ.get(name, "")


def current_cell() -> str:
    job, part = env("BUILDKITE_LABEL"), env("BUILDKITE_PARALLEL_JOB")
    if env("CIRCLECI"):
        job, part = env("CIRCLE_JOB"), env("CIRCLE_NODE_INDEX") if env("CIRCLE_NODE_TOTAL") != "1" else ""
    return env("FLAKEGUARD_CELL") or env("GITHUB_JOB") or env("CI_JOB_NAME") or "-".join(filter(None, [job, part]))


def git(folder: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True).stdout


def git_paths(folder: Path, verb: str, *arguments: str) -> list[str]:
    return os.fsdecode(git(folder, verb, "-z", *arguments)).split("\0")[:-1]


def changed_files(project: Path, base: str, report: Path | None) -> list[Path]:
    """Empty if the change touches nothing but the list and the settings, which then count as they are."""
    top = Path(os.fsdecode(git(project, "rev-parse", "--show-toplevel")).rstrip("\n")).resolve()
    changed = [top / path for path in git_paths(top, "diff", "--name-only", "--no-renames", base, "--")]
    changed += [top / path for path in git_paths(top, "ls-files", "--others", "--exclude-standard")
                if top / path != report and "__pycache__" not in path.split("/") and not path.endswith(".log")
                and Path(path).name != ".coverage"]
    only_policy = all(path == project / SETTINGS or project / LIST in (path, *path.parents) for path in changed)
    return [] if only_policy else changed


def files_at(project: Path, base: str, root: str) -> list[tuple[str, bytes]]:
    return [(f"{base[:12]}:{path}", git(project, "cat-file", "blob", f"{base}:./{path}"))
            for path in git_paths(project, "ls-tree", "-r", "--name-only", base, "--", root)
            if not NOT_LISTED.search(path[len(root):])]


def settings_at(project: Path, base: str) -> bytes:
    """Follows links as they were at the base. Git's answer starts with a line about the object."""
    return subprocess.run(["git", "cat-file", "--batch", "--follow-symlinks"], input=f"{base}:./{SETTINGS}\n".encode(),
                          cwd=project, check=True, capture_output=True).stdout.partition(b"\n")[2]


def never_quarantined(settings: bytes) -> list[str]:
    found = re.findall(r"(?m)^[ \t]*never-quarantine[ \t]*=(.*)", settings.decode(errors="replace").lstrip("\ufeff"))
    return [re.sub(r'^"(.*)"$', r"\1", glob.strip(SPACE)) for glob in found]


# Running one test alone.

# A re-run keeps the run's own options, without which a broken test might pass. These keep it off the run's files.
REDIRECTED = {"xmlpath": "--junitxml", "basetemp": "--basetemp", "htmlpath": "--html", "report_log": "--report-log",
              "json_report_file": "--json-report-file", "allure_report_dir": "--alluredir", "debug": "--debug"}
CHILD = "import json, sys; sys.path[:] = json.loads(sys.argv.pop(1)); import pytest; sys.exit(pytest.main())"


class Launcher:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.environment, self.path = dict(os.environ), list(sys.path)  # before any test can change them

    def command(self, scratch: str) -> list[str]:
        option, given = self.config.option, [str(part) for part in self.config.invocation_params.args]
        ours = [f"{flag}={scratch}/{key}" for key, flag in REDIRECTED.items() if getattr(option, key, None)]
        ours += ["-o", f"cache_dir={scratch}/cache"]
        ours += [f"--log-file={scratch}/log"] if hasattr(option, "log_file") else []
        ours += ["--numprocesses=0", "--dist=no"] if hasattr(option, "numprocesses") else []
        ours += ["--no-cov"] if hasattr(option, "no_cov") else []
        end = given.index("--") if "--" in given else len(given)
        python_flags = getattr(subprocess, "_args_from_interpreter_flags")()
        return [sys.executable, *python_flags, "-c", CHILD, json.dumps(self.path), *given[:end], *ours, *given[end:]]

    def run(self, nodeid: str, after: list[str]) -> str:
        """Returns "passed", "failed", "timed out" or "could not run". Earlier tests of the files `after` run too."""
        with tempfile.TemporaryDirectory() as scratch:
            answer, quiet = Path(scratch, "answer"), subprocess.DEVNULL
            Path(scratch, "after").write_text(json.dumps(after))
            extra = {"FLAKEGUARD_RERUN": "1", "FLAKEGUARD_PYTEST_ALONE": json.dumps([nodeid, str(answer)])}
            child = subprocess.Popen(self.command(scratch), cwd=self.config.invocation_params.dir, stdin=quiet,
                                     stdout=quiet, stderr=quiet, env={**self.environment, **extra},
                                     start_new_session=True)
            try:
                status = child.wait(RERUN_SECONDS * (12 if after else 1))
            except subprocess.TimeoutExpired:
                return "timed out"
            finally:
                if child.poll() is None:
                    os.killpg(child.pid, signal.SIGKILL) if hasattr(os, "killpg") else child.kill()
                    child.wait()
            if (status == 0 or (status == 1 and after)) and answer.exists():
                return "passed"
            return "failed" if status == 1 or status < 0 else "could not run"


class Alone:
    """The re-run's side: selects the test, and answers only if it really ran and passed."""

    def __init__(self, config: pytest.Config, nodeid: str, answer: str) -> None:
        self.nodeid, self.answer = nodeid, Path(answer)
        self.after, self.failed = set(json.loads(self.answer.with_name("after").read_text())), False
        file = config.rootpath / nodeid.partition("::")[0]
        if self.after:
            config.option.maxfail = 0
        elif file.is_file():
            config.args = [str(file)]

    # A wrapper, so that it comes after every plugin that shuffles or sorts.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, Any, None]:
        yield
        # xdist's --dist=loadgroup adds "@group" to an id.
        found = ([item for item in items if item.nodeid == self.nodeid]
                 or [item for item in items if item.nodeid == self.nodeid.rpartition("@")[0]])
        if len(found) != 1:
            items.clear()
            return
        self.nodeid = found[0].nodeid
        items[:] = [item for item in items[:items.index(found[0])]
                    if item.nodeid.partition("::")[0] in self.after] + found

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.nodeid != self.nodeid:
            return
        self.failed |= report.failed
        if self.failed:
            self.answer.unlink(missing_ok=True)
        elif report.when == "call" and report.passed:
            self.answer.touch()


# The verdict.

class Screen:
    def __init__(self, config: pytest.Config, project: Path) -> None:
        self.config, self.project, self.launcher = config, project, Launcher(config)
        self.cell, self.search = current_cell(), BaseSearch(project)
        self.changed: list[Path] = []
        self.session: pytest.Session | None = None
        self.failures: dict[str, list[pytest.TestReport]] = {}
        self.finished: set[str] = set()
        self.listed: set[str] = set()
        self.problem = ""
        self.notes: list[str] = []
        self.excused = self.tracked = 0

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.problem = "there was a collection error"

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, error: object) -> None:
        if error:
            self.problem = "an xdist worker crashed"

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and not hasattr(report, "wasxfail"):
            self.failures.setdefault(report.nodeid, []).append(report)
        if report.when == "teardown":
            self.finished.add(report.nodeid)

    # Deciding here, not at the session's end, lets every later plugin fail the run as it would a green one.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, None]:
        self.session = session
        outcome = yield
        if not self.failures:
            return
        stopped = outcome.excinfo or session.shouldstop or session.shouldfail
        if stopped or len(self.finished) < session.testscollected:
            self.problem = self.problem or "the run was cut short"
        if session.testsfailed != sum(map(len, self.failures.values())):
            self.problem = self.problem or "something other than a test failed the run"
        try:
            if not self.problem and self.excuse_all():
                session.testsfailed = 0
        except (CannotTell, OSError, subprocess.CalledProcessError) as error:
            self.problem = str(error)

    def uncovered(self, lines: list[Line], nodeid: str) -> str | None:
        objections = (objection(lines, self.name(nodeid), self.cell, signatures_of(report))
                      for report in self.failures[nodeid])
        return next(filter(None, objections), None)

    def name(self, nodeid: str) -> str:
        """An id that several packages share is listed with its package, which is the root folder's name."""
        placed = f"{self.plain_name(nodeid)}[in {re.sub('[_. ]', '-', self.config.rootpath.name)}]"
        return placed if placed in self.listed else self.plain_name(nodeid)

    def plain_name(self, nodeid: str) -> str:
        return id_of(nodeid, getattr(self.config.option, "junitprefix", None))

    def excuse_all(self) -> bool:
        lines = read_list(self.project / LIST)
        self.listed = {line.test for line in lines}
        reasons = {nodeid: self.uncovered(lines, nodeid) for nodeid in sorted(self.failures)}
        if list(reasons.values()).count(None) > MAX_RERUN_TESTS:
            raise CannotTell(f"over {MAX_RERUN_TESTS} quarantined tests failed, too many to run again")
        before = lines if all(reasons.values()) else self.apply_old_policy(reasons, lines)
        for nodeid, reason in reasons.items():
            rate = max((line.rate for line in before if line.test == self.name(nodeid)), default=0)
            reason = reason or self.fails_reruns(nodeid, rate)
            self.notes.append(f"red: {self.name(nodeid)}: {reason}" if reason else
                              f"excused: {self.name(nodeid)}: it is quarantined, and passed when run again")
            if not reason:
                self.excused += 1
                self.tracked += any(line.tracked for line in lines if line.test == self.name(nodeid))
        return self.excused == len(self.failures)

    def apply_old_policy(self, reasons: dict[str, str | None], lines: list[Line]) -> list[Line]:
        """Objects to what the change excuses for itself, or the settings forbid. Returns the list before the change."""
        base, report = self.search.find(), getattr(self.config.option, "xmlpath", None)
        settings = self.project / SETTINGS
        globs = never_quarantined(settings.read_bytes()) if settings.is_file() else []
        if base:
            self.changed = changed_files(self.project, base,
                                         (self.config.invocation_params.dir / report).resolve() if report else None)
        if self.changed:
            lines = [line for file in files_at(self.project, base, LIST) for line in parse(*file)]
            globs += never_quarantined(settings_at(self.project, base))
        for nodeid in reasons:
            if any(glob_matches(glob, name(nodeid)) for glob in globs for name in (self.name, self.plain_name)):
                reasons[nodeid] = "the setting never-quarantine names it"
            elif not reasons[nodeid] and self.uncovered(lines, nodeid):
                reasons[nodeid] = "this change adds or loosens its quarantine line; merge that line on its own"
        return lines

    def fails_reruns(self, nodeid: str, rate: float) -> str | None:
        files = {finished.partition("::")[0] for finished in self.finished} if self.changed else set()
        touched = sorted(file for file in files if exercises((self.config.rootpath / file).resolve(), self.changed))
        own, how = nodeid.partition("::")[0], "after the tests that the change touches" if touched else "alone"
        after = [*touched, own] if touched else []
        results = [self.launcher.run(nodeid, after)]
        while results[-1] == "failed" and len(results) < RERUNS:
            results.append(self.launcher.run(nodeid, after))
        if results[-1] == "failed":
            return f"it is quarantined, but failed all {RERUNS} runs {how}, so it looks really broken"
        if results[-1] != "passed":
            return f"it is quarantined, but {results[-1]} {how}"
        while rate and own in touched:
            failures = len(results) - results.count("passed")
            first = results.index("passed")  # the failures before it may have settled it
            answer = far_above(rate, first, first) or far_above(rate, len(results), failures)
            if answer:
                return f"it is quarantined at {100 * rate:.2g}%, but failed {failures} of {len(results)} reruns, " \
                    "and the change touches what it exercises"
            if answer is not None:
                break
            results.append(self.launcher.run(nodeid, []))
            if results[-1] == "could not run":
                break
        return None

    def verdict(self, status: int) -> str:
        if self.problem:
            return f"failed, and nothing is excused: {self.problem}"
        if self.excused < len(self.failures):
            return f"failed, with {len(self.failures) - self.excused} to fix"
        if status:
            return "failed: something other than a test failed the run"
        tracked = " and tracked" if self.tracked == self.excused else f", {self.tracked} of them tracked"
        return f"succeeded, with {self.excused} quarantined{tracked if self.tracked else ''}"

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self) -> None:
        terminal = self.config.pluginmanager.get_plugin("terminalreporter")
        if terminal and self.session and self.failures:
            for note in [*self.notes, self.verdict(self.session.exitstatus)]:
                # A name stays text: no control character, and nothing that a CI log takes for a command.
                text = "".join(letter if letter.isprintable() else " " for letter in note)
                terminal.write_line("flakeguard: " + re.sub(r"(##(?:vso)?)\[", r"\1 [", text))


def find_project(root: Path) -> Path | None:
    for folder in (root, *root.parents):
        if (folder / LIST).exists():
            return folder
        if (folder / ".git").exists():
            break
    return None


def pytest_configure(config: pytest.Config) -> None:
    if config.pluginmanager.has_plugin("flakeguard") or hasattr(config, "workerinput"):
        return
    alone, project = os.environ.pop("FLAKEGUARD_PYTEST_ALONE", ""), find_project(config.rootpath.resolve())
    if alone:
        config.pluginmanager.register(Alone(config, *json.loads(alone)), "flakeguard")
    elif project and env("FLAKEGUARD_RERUN") != "1" and env("FLAKEGUARD_SCREENED") != "1":
        config.pluginmanager.register(Screen(config, project), "flakeguard")
