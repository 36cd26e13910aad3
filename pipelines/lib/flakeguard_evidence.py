"""The plugin that fg-test loads into pytest, to learn whether failed tests are a run's only fault.

It changes no result. As Python exits, it writes what it saw to pytest.json in its own folder, where
lib/suite/frameworks/pytest.c judges it. A run that crashes leaves no such file.
"""
from __future__ import annotations

import atexit
import dis
import json
import os
import re
import sys
from pathlib import Path
from types import CodeType
from typing import Any, Callable, Generator, TypeVar, cast

import pytest

HERE = Path(__file__).parent
# Packages whose hooks were read: any verdict of theirs is one that this plugin sees.
KNOWN = ("_pytest", "xdist", "pytest_cov", "pytest_rerunfailures", "flakeguard_evidence", "flakeguard_pytest")
VERDICT_WORDS = {"exitstatus", "testsfailed", "exit", "_exit", "Exit", "SystemExit"}
# Every key is always written, since the reader takes a missing one for damage.
NOTHING_SEEN: dict[str, Any] = {
    "not_collected": "", "raised": "", "status_set_by": "", "check_left_out": "", "skipped_for_failure": "",
    "skipped_after_failure": "", "failed_twice": "", "worker_crashed": "", "judging_hook": "",
    "ended": False, "stopped": False, "not_run": 0,
}

Hook = TypeVar("Hook", bound=Callable[..., Any])
Wrapper = Generator[None, Any, None]


def hook(**options: bool) -> Callable[[Hook], Hook]:
    return cast("Callable[[Hook], Hook]", pytest.hookimpl(**options))


def restore_environment() -> None:
    """Neither a test nor a pytest that it starts is to see what loaded this plugin."""
    for name, separator, ours in (("PYTEST_PLUGINS", ",", __name__), ("PYTHONPATH", os.pathsep, str(HERE))):
        rest = [part for part in os.environ.pop(name, ours).split(separator) if part != ours]
        if rest:
            os.environ[name] = separator.join(rest)


def is_known(module: str | None) -> bool:
    return bool(set((module or "").split(".")) & set(KNOWN))


def names_used(code: CodeType) -> set[str]:
    names = set(code.co_names) | set(code.co_cellvars)
    for step in dis.get_instructions(code):
        if "LOAD_FAST" in step.opname:
            names.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    return names


def hook_that_may_judge(config: Any) -> str:
    """A late hook that looks at the outcome may keep a check of its own for runs that passed."""
    for name in ("pytest_sessionfinish", "pytest_terminal_summary", "pytest_unconfigure"):
        for implementation in getattr(config.hook, name).get_hookimpls():
            module = getattr(implementation.function, "__module__", None)
            code = getattr(implementation.function, "__code__", None)
            if not is_known(module) and (not code or names_used(code) & (VERDICT_WORDS | {"session"})):
                return f"{name} in {module}"
    return ""


def option(config: Any, name: str) -> Any:
    """From the command line or the settings; None if this pytest has no such thing."""
    value = getattr(config.option, name, None)
    try:
        return config.getini(name) if value is None else value
    except ValueError:
        return None


class Evidence:
    def __init__(self, config: Any) -> None:
        self.config, self.process = config, os.getpid()
        self.failed: dict[str, set[str]] = {}
        self.failed_reports = 0
        self.finished: set[str] = set()
        self.session: Any = None
        self.seen: dict[str, Any] = {
            "operands": list(config.option.file_or_dir or []),
            "paths": [os.path.abspath(str(path).split("::")[0]) for path in config.args],
            "rootdir": str(getattr(config, "rootpath", "")),
            "inifile": str(getattr(config, "inipath", None) or ""),
            "coverage": config.pluginmanager.hasplugin("_cov"),
        }
        if option(config, "no_cov_on_fail") and self.seen["coverage"]:
            self.note("check_left_out", "--no-cov-on-fail")
        if option(config, "max_warnings") not in (None, ""):
            self.note("check_left_out", "--max-warnings")
        self.watch_for_exceptions()
        WATCHED.append(self)

    def note(self, key: str, text: str) -> None:
        self.seen.setdefault(key, text)

    def watch_for_exceptions(self) -> None:
        """Python exits with 1 after an exception, just as pytest does after a failed test."""
        usual = sys.excepthook

        def excepthook(kind: Any, *rest: Any) -> None:
            self.note("raised", kind.__name__)
            usual(kind, *rest)

        sys.excepthook = excepthook

    def pytest_sessionstart(self, session: Any) -> None:
        """A plugin that sets the status to the 1 that it already has leaves no other trace."""
        self.session = session
        usual: Any = type(session).__setattr__

        def set_attribute(instance: Any, name: str, value: Any) -> None:
            if name == "exitstatus" and instance is session and value:
                module = sys._getframe(1).f_globals.get("__name__")
                if not str(module).startswith("_pytest."):
                    self.note("status_set_by", str(module))
            usual(instance, name, value)

        setattr(type(session), "__setattr__", set_attribute)

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.note("not_collected", report.nodeid)

    @hook(optionalhook=True)
    def pytest_testnodedown(self, error: object) -> None:
        if error:
            self.note("worker_crashed", str(error))

    def note_skip(self, report: Any) -> None:
        reason = getattr(report, "wasxfail", None) or str(
            report.longrepr[-1] if isinstance(report.longrepr, tuple) else "")
        names = {nodeid.split("[")[0].rsplit("::", 1)[-1] for nodeid in self.failed}
        marked = "xfail" in report.keywords if hasattr(report, "wasxfail") else (
            report.when == "setup" and ("skip" in report.keywords or "skipif" in report.keywords))
        if names & set(re.findall(r"\w+", reason)):
            self.note("skipped_for_failure", report.nodeid)
        elif not marked and "could not import" not in reason:
            self.note("skipped_after_failure", report.nodeid)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed and not hasattr(report, "wasxfail"):
            self.failed_reports += 1
            self.failed.setdefault(report.nodeid, set()).add(report.when)
            if len(self.failed[report.nodeid]) > 1:
                self.note("failed_twice", report.nodeid)
        elif report.skipped and self.failed:
            self.note_skip(report)
        if report.when == "teardown":
            self.finished.add(report.nodeid)

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> Wrapper:
        outcome = yield
        self.seen["stopped"] = bool(outcome.excinfo or session.shouldstop or session.shouldfail)
        self.seen["not_run"] = max(session.testscollected - len(self.finished), 0)

    def note_exception(self, outcome: Any) -> None:
        if outcome.excinfo:
            self.note("raised", outcome.excinfo[0].__name__)

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Wrapper:
        self.seen["judging_hook"] = hook_that_may_judge(self.config)
        self.note_exception((yield))

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_unconfigure(self) -> Wrapper:
        self.note_exception((yield))
        self.seen["ended"] = True

    def write(self) -> None:
        if os.getpid() == self.process and self.session:
            self.seen.update(failed=len(self.failed), other_failures=self.session.testsfailed - self.failed_reports)
            (HERE / "pytest.json").write_text(json.dumps({**NOTHING_SEEN, **self.seen}), encoding="utf-8")


WATCHED: list[Evidence] = []


@atexit.register
def write_evidence() -> None:
    """Registered before any conftest.py is read, and so run after the project's own exit handlers."""
    for evidence in reversed(WATCHED):
        evidence.write()


@hook(tryfirst=True)
def pytest_configure(config: Any) -> None:
    if not getattr(config.option, "xmlpath", True):
        config.option.xmlpath = str(HERE / "pytest.xml")
    config.pluginmanager.register(Evidence(config), "flakeguard-evidence")


restore_environment()
