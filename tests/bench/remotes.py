#!/usr/bin/env python3
"""Shares one history among many machines at once, through a folder, real git, and rclone with MinIO.

crowd: jobs push at once beside sweeps that compact. kill: pushes are killed or stalled at random points.
lease: applying sweeps never overlap. growth: a pruned history stops growing. cost: a job's cost by history.
pulling: every writer pulls first. outage: a remote is mistyped or down.
A machine is a store of its own. Every server listens on loopback.
"""

from __future__ import annotations

import argparse
import os
import random
import shutil
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Callable, Iterator

DAY = 86400
FIRST_DAY = 1767225600
Rows = list[tuple[str, str]]  # run, test
numbers = count()


def run(*words: str, text: str = "") -> str:
    done = subprocess.run(words, input=text, text=True, capture_output=True)
    assert done.returncode == 0, f"{' '.join(words)} exited with {done.returncode}: {done.stderr}"
    return done.stdout


@contextmanager
def s3_server() -> Iterator[None]:
    """Runs MinIO, which rclone then knows as "s3"."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    os.environ.update(
        MINIO_ROOT_USER="testing", MINIO_ROOT_PASSWORD="testing-only", MINIO_BROWSER="off", MINIO_UPDATE="off",
        MINIO_CALLHOME_ENABLE="off", RCLONE_CONFIG="/dev/null", RCLONE_CONFIG_S3_TYPE="s3",
        RCLONE_CONFIG_S3_PROVIDER="Minio", RCLONE_CONFIG_S3_ENDPOINT=f"http://{address}",
        RCLONE_CONFIG_S3_ACCESS_KEY_ID="testing", RCLONE_CONFIG_S3_SECRET_ACCESS_KEY="testing-only",
        AWS_EC2_METADATA_DISABLED="true", no_proxy="127.0.0.1")
    os.environ.pop("AWS_CA_BUNDLE", None)
    server = subprocess.Popen(["minio", "server", "--quiet", "--certs-dir", "certs", "--address", address, "minio"],
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while subprocess.run(["rclone", "mkdir", "s3:bucket"], capture_output=True).returncode:
            assert server.poll() is None, "MinIO did not start"
            time.sleep(0.2)
        yield
    finally:
        server.kill()
        server.wait()


class Remote:
    def __init__(self, kind: str) -> None:
        self.kind, self.place = kind, f"remote{next(numbers)}"
        self.address = {"folder": "", "git": "git:", "s3": "rclone:s3:bucket/"}[kind] + self.place
        if kind == "folder":
            os.mkdir(self.place)
        elif kind == "git":
            run("git", "init", "-q", "--bare", self.place)

    def areas(self) -> Counter[str]:
        """How many files each area has."""
        if self.kind == "git":
            listing = run("git", "-C", self.place, "for-each-ref", "--format=%(refname:lstrip=2)").split()
        elif self.kind == "s3":
            listing = run("rclone", "lsf", "-R", "--files-only", f"s3:bucket/{self.place}").split()
        else:
            listing = [str(path.relative_to(self.place)) for path in Path(self.place).glob("[a-z]*/*")]
        return Counter(path.split("/")[0] for path in listing)

    def size(self) -> int:
        if self.kind == "s3":
            return sum(map(int, run("rclone", "lsf", "-R", "--files-only", "-Fs", f"s3:bucket/{self.place}").split()))
        if self.kind == "git":
            run("git", "-C", self.place, "gc", "-q", "--prune=now")
        return sum(path.stat().st_size for path in Path(self.place).glob("**/*") if path.is_file())

    def sweep(self, *flags: str, store: str = "") -> None:
        run("fg-sweep", "--store", store or new_store(), "--remote", self.address, *flags)

    def push(self, store: str) -> None:
        run("fg-store", "--store", store, "push", self.address)

    def rows(self) -> Rows:
        store = new_store()
        run("fg-store", "--store", store, "pull", self.address)
        run("fg-store", "--store", store, "check")
        lines = run("zstd", "-dc", *run("fg-store", "--store", store, "files").split()).splitlines()
        header = lines[0].split("\t")
        fields = [line.split("\t") for line in lines if line != lines[0]]
        return sorted((row[header.index("run")], row[header.index("test")]) for row in fields)


def new_store() -> str:
    return f"store{next(numbers)}"


def job(rows: Rows) -> str:
    """A new store with these rows, all in one cell. A run named day12 is of that day."""
    store, lines = new_store(), ["run\ttest\tstatus\tcell\ttime\tseconds\n"]
    for name, test in rows:
        when = FIRST_DAY + DAY * (int(name[3:]) if name.startswith("day") else 0)
        lines.append(f"{name}\t{test}\tpass\tlinux\t{when}\t{zlib.crc32((name + test).encode()) % 9973 / 1000}\n")
    run("fg-store", "--store", store, "add", text="".join(lines))
    return store


def shard(name: str, number: int, tests: int = 5) -> Rows:
    return [(name, f"test_{number}_{test}") for test in range(tests)]


def started(kind: str) -> tuple[Remote, Rows]:
    remote, rows = Remote(kind), shard("first", 0)
    remote.push(job(rows))
    remote.sweep()
    return remote, rows


def compact_and_push(remote: Remote, store: str) -> list[str]:
    script = 'for verb in pull compact push; do fg-store --store "$1" --remote "$2" $verb || exit; done'
    return ["sh", "-c", script, "sh", store, remote.address]


def assert_tidy(remote: Remote) -> None:
    remote.sweep()
    areas = remote.areas()
    assert (areas["heads"], areas["incoming"], areas["baselines"], areas["leases"]) == (1, 0, 1, 0), areas


def crowd(kind: str, args: argparse.Namespace) -> str:
    remote, expected = started(kind)
    kept, done = new_store(), threading.Event()

    def read_baseline() -> None:
        store = new_store()
        run("fg-store", "--store", store, "pull", "--baseline", remote.address)
        assert Path(store, "baseline/screen").exists(), "a job found no baseline"

    def repeat(action: Callable[[], object]) -> int:
        for rounds in count(1):
            action()
            if done.wait(0.1):
                break
        return rounds

    with ThreadPoolExecutor(args.writers + 4) as pool:
        beside = [pool.submit(repeat, remote.sweep), pool.submit(repeat, read_baseline),
                  pool.submit(repeat, lambda: run(*compact_and_push(remote, kept)))]
        try:
            for wave in range(args.waves):
                shards = [shard(f"run{wave}", number) for number in range(args.writers - 1)]
                expected += [row for rows in shards for row in rows]
                list(pool.map(remote.push, [job(rows) for rows in shards + shards[:1]]))  # one comes twice
        finally:
            done.set()
        sweeps, reads, compactions = (each.result() for each in beside)
    assert remote.rows() == sorted(expected)
    assert_tidy(remote)
    assert remote.rows() == sorted(expected)
    return (f"{args.waves} x {args.writers} pushes beside {sweeps} sweeps, {compactions} compactions "
            f"and {reads} pulls of the baseline; {len(expected)} rows, each once")


def kill(kind: str, args: argparse.Namespace) -> str:
    """Only fg-store is killed or stalled. A git or rclone that it has started goes on, as on a slow network."""
    remote, expected = started(kind)
    chance = random.Random(args.seed)
    kept = [new_store() for _ in range(3)]
    stalled: dict[str, subprocess.Popen[bytes]] = {}
    doubtful: list[Rows] = []
    outcomes: Counter[str] = Counter()
    began = time.monotonic()
    run(*compact_and_push(remote, new_store()))
    usual = time.monotonic() - began

    def resume(store: str) -> None:
        if process := stalled.pop(store, None):
            os.killpg(process.pid, signal.SIGCONT)
            assert process.wait() == 0, "a sweep that had stalled failed"

    try:
        for trial in range(args.kills):
            expected += shard(f"sure{trial}", 0)
            remote.push(job(shard(f"sure{trial}", 0)))
            is_job, store = chance.random() < 0.3, chance.choice(kept + [new_store()])
            resume(store)
            if is_job:
                doubtful.append(shard(f"killed{trial}", 0))
            words = (["fg-store", "--store", job(doubtful[-1]), "push", remote.address] if is_job
                     else compact_and_push(remote, store))
            process = subprocess.Popen(words, start_new_session=True)
            time.sleep(chance.uniform(0, usual / 5 if is_job else usual * 1.3))
            stalls = not is_job and chance.random() < 0.5
            if process.poll() is not None:
                assert process.returncode == 0
                outcomes["finished first"] += 1
                continue
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGSTOP if stalls else signal.SIGKILL)
            outcomes["stalled" if stalls else "killed"] += 1
            if stalls:
                stalled[store] = process
            else:
                process.wait()
            if trial % 5 == 4:
                assert set(expected) <= set(remote.rows()), f"rows are lost after trial {trial}"
        for store in list(stalled):
            resume(store)
    finally:
        for process in stalled.values():
            os.killpg(process.pid, signal.SIGKILL)
    remote.sweep()
    found = remote.rows()
    assert found == sorted(expected + [row for rows in doubtful if rows[0] in found for row in rows])
    assert_tidy(remote)
    return ", ".join(f"{number} {outcome}" for outcome, number in sorted(outcomes.items())) + "; no row lost or doubled"


def lease(kind: str, args: argparse.Namespace) -> str:
    remote, holders = Remote(kind), min(args.writers, 8)
    script = f"echo in >>{remote.place}.log; sleep 0.1; echo out >>{remote.place}.log"
    with ThreadPoolExecutor(holders) as pool:
        list(pool.map(lambda _: run("fg-store", "--remote", remote.address, "lease", "--", "sh", "-c", script),
                      range(holders)))
    assert Path(f"{remote.place}.log").read_text() == "in\nout\n" * holders
    assert not remote.areas()
    return f"{holders} at once took turns"


def pulling(kind: str, args: argparse.Namespace) -> str:
    """Each writer pulls first, so all of them write heads at once."""
    remote, expected = started(kind)
    shards = [shard("run", number) for number in range(args.writers)]
    with ThreadPoolExecutor(args.writers) as pool:
        list(pool.map(lambda store: run(*compact_and_push(remote, store)), [job(rows) for rows in shards]))
    heads = remote.areas()["heads"]
    assert remote.rows() == sorted(expected + [row for rows in shards for row in rows])
    assert_tidy(remote)
    assert remote.areas()["segments"] <= 16
    return f"{args.writers} pulled, compacted and pushed at once, leaving {heads} heads; each row once"


def outage(kind: str, args: argparse.Namespace) -> str:
    remote, expected = started(kind)
    store, reader = job(shard("next", 0)), new_store()
    run("fg-store", "--store", reader, "pull", "--baseline", remote.address)
    assert Path(reader, "baseline/screen").exists()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = f"http://127.0.0.1:{closed.getsockname()[1]}"
        wrong = {"folder": ["no/such"], "git": ["git:no/such", f"git:{down}/a.git"],
                 "s3": ["rclone:s3:mistyped/a", f"rclone:s3,endpoint='{down}':bucket/a"]}[kind]
        for address in wrong:
            for verb in (["push"], ["pull", "--baseline"] if "127" in address else ["pull"]):
                done = subprocess.run(["fg-store", "--store", store, "--remote-timeout=1", *verb, address],
                                      capture_output=True, text=True)
                assert done.returncode == 2 and "the remote" in done.stderr, done
    remote.push(store)
    assert remote.rows() == sorted(expected + shard("next", 0))
    return "refused, and the results were sent later"


def growth(kind: str, args: argparse.Namespace) -> str:
    remote, sizes = Remote(kind), []
    for day in range(args.days):
        for number in range(2):
            remote.push(job(shard(f"day{day}", number, 300)))
        remote.sweep("--days", "4", "--keep-days", "4")
        if day + 1 in (args.days // 2, args.days):
            sizes.append((day + 1, sum(remote.areas().values()), remote.size()))
    assert len(remote.rows()) == 5 * 600 and sizes[1][1] <= 10 and sizes[1][2] < 1.3 * sizes[0][2], sizes
    return "; ".join(f"after {day} sweeps {files} files, {size} bytes" for day, files, size in sizes)


def cost(kind: str, args: argparse.Namespace) -> str:
    def seconds(*words: str) -> float:
        began = time.monotonic()
        run("fg-store", *words, remote.address)
        return time.monotonic() - began

    figures = []
    for days in (150, 3000):
        remote, store = Remote(kind), job([row for day in range(-days, 0) for row in shard(f"day{day}", 0, 300)])
        remote.sweep(store=store)
        push = statistics.median(seconds("--store", job(shard(f"new{n}", 0, 300)), "push") for n in range(5))
        pull = statistics.median(seconds("--store", new_store(), "pull", "--baseline") for _ in range(5))
        figures.append(f"{days * 300} rows ({remote.size()} bytes): push {push:.3f} s, baseline {pull:.3f} s")
    return "; ".join(figures)


def main() -> int:
    parts = {part.__name__: part for part in (crowd, pulling, kill, lease, outage, growth, cost)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts), help=" ".join(parts))
    parser.add_argument("--kind", action="append", choices=["folder", "git", "s3"])
    for name, default in dict(seed=1, writers=32, waves=3, kills=60, days=24).items():
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    if set(args.parts) - set(parts):
        parser.error("the parts are " + ", ".join(parts))
    for name in ("GITHUB_ACTIONS", "GITLAB_CI", "JENKINS_URL", "CIRCLECI", "BUILDKITE", "TF_BUILD"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        os.environ.update(PATH=f"{args.build.resolve()}/bin:{os.environ['PATH']}", TMPDIR=root)
        os.chdir(root)
        for kind in args.kind or ["folder", "git", "s3"]:
            if kind == "s3" and not (shutil.which("minio") and shutil.which("rclone")):
                print("s3: skipped, since it needs minio and rclone")
                continue
            with s3_server() if kind == "s3" else suppress():
                for part in args.parts:
                    print(f"{kind} {part}: {parts[part](kind, args)}", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
