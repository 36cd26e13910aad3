#!/usr/bin/env python3
"""Disturbs sweeps, and checks that the next one ends as an undisturbed one does. Linux only.

The report, the ledger, the quarantine list and the stored rows are compared. The ledger's lines may
come in another order, and the report may be that of an undisturbed second sweep.
"""

from __future__ import annotations

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

RUNS = 60
STORE = ".flakeguard/store"
LEDGER = STORE + "/ledger.jsonl"
PAGE = 4096
SCREENED = """\
{"kind":"summary","as_of":"2026-06-29T00:00:00Z","screen":{"run":"77","branch":"topic","verdict":"green"}}
{"kind":"test","test":"s","as_of":"2026-06-29T00:00:00Z","screen":{"run":"77","result":"flake","signature":"1:aa"}}
"""
AS_FORMAT_1 = f"""\
#!/bin/sh -e
cd {STORE}
for folder in observations observations/manifests; do
    n=0
    for file in $folder/*.zst; do
        n=$((n + 1))
        zstd -dc $file | cut -f 1-19 | zstd >$folder/00000$n-00000$n.tsv.zst
        rm $file
    done
done
rm -r catalog index snapshots sweeps
echo 1 >FORMAT
"""
Sweep = subprocess.Popen[str]


@dataclass
class Scene:
    name: str
    before: str  # shell commands that make the state to start from
    command: str
    reports: list[str] = field(default_factory=list)
    state: dict[str, object] = field(default_factory=dict)
    steps: list[list[str]] = field(default_factory=list)  # stage, call, file


def scenes() -> list[Scene]:
    """All but the first two are given only their newest run, so that no loss can be made good unseen."""
    sweep = "fg-sweep --layout '{run}/{cell}.xml'"
    pieces = "for part in ../parts/old-*; do fg-junit2tsv --manifest $part | fg-store add --manifest $part -; done"
    newest = "--manifest ../parts/new"
    return [
        Scene("first", ":", f"exec {sweep} ../reports"),
        Scene("next", f"mv ../reports/{RUNS} ..; {sweep} ../reports; mv ../{RUNS} ../reports",
              f"exec {sweep} ../reports"),
        Scene("apply", pieces + "; fg-store compact; mkdir .flakeguard/quarantine;"
              "printf 'k::healed\\trate=50%%\\n' >.flakeguard/quarantine/ours",
              f"exec fg-sweep --apply --local --replay --max-actions 4 --screened ../screened {newest}"),
        Scene("upkeep", pieces, f"exec fg-sweep --days 12 --keep-days 12 --keep-sweeps 1 {newest}"),
        Scene("migrate", f"{pieces}; fg-sweep --apply --local --replay --max-actions 2; ../as-format-1",
              f"exec fg-sweep {newest}"),
        Scene("join", f"{pieces}; fg-store compact; fg-junit2tsv {newest} | fg-store add --store other {newest} -;"
              f"cp -R other/. {STORE}; rm -r other", "exec fg-sweep"),
        Scene("compact", pieces,
              f"{{ fg-store prune --before 2026-06-08 && fg-store compact; }} >/dev/null && exec fg-sweep {newest}"),
    ]


def write_history(root: Path, dice: random.Random) -> None:
    """Two runs a day of two cells: five flakes, more than a day's cap, a break and a test that has healed."""
    (root / "parts").mkdir()
    (root / "screened").write_text(SCREENED)
    (root / "as-format-1").write_text(AS_FORMAT_1)
    (root / "as-format-1").chmod(0o755)
    for run in range(1, RUNS + 1):
        stamp = f"2026-06-{(run + 1) // 2:02}T{18 - run % 2 * 12:02}:00:00Z"
        (root / f"reports/{run}").mkdir(parents=True)
        part = root / "parts" / ("new" if run == RUNS else f"old-{run // 12}")
        for cell in ("linux", "mac"):
            failing = {f"flaky{n}": run < RUNS - 2 and dice.random() < 0.12 for n in range(5)}
            failing |= {"broken": run > RUNS - 6, "healed": run in (2, 5, 9), "steady": False}
            cases = "".join(f'<testcase classname="k" name="{name}">'
                            + (f'<failure message="{name} timed out"/>' if failed else "") + "</testcase>"
                            for name, failed in failing.items())
            report = root / f"reports/{run}/{cell}.xml"
            report.write_text(f'<testsuite timestamp="{stamp}">{cases}</testsuite>')
            os.utime(report, (0, 0))
            with part.open("a") as out:
                out.write("" if out.tell() else "run\ttime\tcommit\tcell\tconclusion\tpath\n")
                conclusion = "failure" if any(failing.values()) else "success"
                out.write(f"{run}\t{stamp}\tc{run // 2}\t{cell}\t{conclusion}\t{report}\n")


class Bench:
    def __init__(self, root: Path, seed: int) -> None:
        self.root, self.work, self.dice = root, root / "work", random.Random(seed)
        self.trials: Counter[str] = Counter()
        self.faults = 0
        self.work.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "none", self.work], check=True)
        subprocess.run(["cc", "-shared", "-fPIC", "-o", root / "tripwire.so", Path(__file__).with_name("tripwire.c"),
                        "-ldl"], check=True)
        write_history(root, self.dice)

    def start(self, command: str, out: int = subprocess.PIPE, err: int = subprocess.PIPE, **env: str) -> Sweep:
        return subprocess.Popen(["bash", "-ec", command], cwd=self.work, env=os.environ | env, text=True,
                                stdin=subprocess.DEVNULL, stdout=out, stderr=err, start_new_session=True)

    def output(self, command: str, **env: str) -> str:
        sweep = self.start(command, subprocess.PIPE, subprocess.PIPE, **env)
        out, said = sweep.communicate()
        if sweep.returncode:
            raise RuntimeError(f"exit {sweep.returncode}: {said.strip()}")
        return out

    def tripwire(self, step: int) -> dict[str, str]:
        (self.root / "steps").write_text("")
        return {"LD_PRELOAD": str(self.root / "tripwire.so"), "TRIPWIRE_LOG": str(self.root / "steps"),
                "TRIPWIRE_STEP": str(step)}

    def steps(self) -> list[list[str]]:
        return [line.split() for line in (self.root / "steps").read_text().splitlines()]

    def state(self) -> dict[str, object]:
        ledger, saved = self.work / LEDGER, self.work / STORE / "sweeps/latest/report.txt"
        self.output("fg-store check")
        rows = self.output("zstd -dc $(fg-store files) $(fg-store manifests)").splitlines()
        return {"stored rows": sorted(row for row in rows if not row.startswith("repo\t")),
                "ledger": sorted(ledger.read_bytes().splitlines()) if ledger.exists() else [],
                "quarantine list": {path.name: path.read_text() for path in self.work.glob(".flakeguard/quarantine/*")},
                "screened runs": [path.read_text() for path in self.work.glob(STORE + "/screened/all.jsonl")],
                "saved sweep": saved.exists()}

    def save(self, name: str) -> None:
        shutil.copytree(self.work, self.root / "states" / name, symlinks=True)

    def restore(self, name: str | None) -> None:
        shutil.rmtree(self.work / ".flakeguard", ignore_errors=True)
        if name:
            shutil.copytree(self.root / "states" / name, self.work, symlinks=True, dirs_exist_ok=True)

    def prepare(self, scene: Scene) -> None:
        self.restore(None)
        self.output(scene.before)
        self.save(scene.name)
        self.restore(scene.name)
        scene.reports.append(self.output(scene.command, **self.tripwire(0)))
        scene.steps, scene.state = self.steps(), self.state()
        scene.reports.append(self.output(scene.command))
        self.compare(scene, "a second sweep", scene.reports[1])

    def fault(self, scene: Scene, what: str, problem: str) -> None:
        self.faults += 1
        print(f"FAULT {scene.name}, {what}: {problem}", flush=True)

    def compare(self, scene: Scene, what: str, report: str) -> None:
        wrong = [part for part, value in self.state().items() if value != scene.state[part]]
        if wrong or report not in scene.reports:
            self.fault(scene, what, "another " + ", ".join(wrong or ["report"]))

    def recover(self, scene: Scene, kind: str, what: str, command: str = "") -> None:
        self.trials[kind] += 1
        try:
            self.compare(scene, what, self.output(command or scene.command))
        except RuntimeError as error:
            self.fault(scene, what, str(error))

    def kill(self, scene: Scene, step: int, alone: bool) -> str:
        """Returns the stage that the kill really met."""
        self.restore(scene.name)
        env = self.tripwire(step) | ({"TRIPWIRE_ALONE": "1"} if alone else {})
        status = self.start(scene.command, subprocess.DEVNULL, subprocess.DEVNULL, **env).wait()
        if status != -9:
            self.fault(scene, f"step {step}", "the kill missed")
        return self.steps()[:step][-1][0]

    def points(self, all_scenes: list[Scene]) -> Iterator[tuple[Scene, int]]:
        """Every step once, at random, and one of each sort in turn. Each scene's changes to files are sorts apart."""
        sorts: dict[tuple[str, ...], list[tuple[Scene, int]]] = {}
        for scene in all_scenes:
            for number, (stage, call, *_) in enumerate(scene.steps, 1):
                sort = (stage,) if call in ("start", "fflush") else (stage, call, scene.name)
                sorts.setdefault(sort, []).append((scene, number))
        for points in sorts.values():
            self.dice.shuffle(points)
        while any(sorts.values()):
            yield from (points.pop() for points in sorts.values() if points)

    def kills(self, all_scenes: list[Scene], count: int) -> None:
        met: Counter[str] = Counter()
        for _, (scene, step) in zip(range(count), self.points(all_scenes)):
            alone = self.dice.random() < 0.3
            met[self.kill(scene, step, alone)] += 1
            self.recover(scene, "kills of the shell alone" if alone else "kills of the group",
                         f"killed at step {step} ({' '.join(scene.steps[step - 1])})")
        print("kills by stage:", ", ".join(f"{stage} {n}" for stage, n in sorted(met.items())))

    def full_disks(self, scene: Scene, count: int) -> None:
        """Leaves more and more room, until the sweep has enough."""
        self.restore(scene.name)
        before = shutil.disk_usage(self.work).used
        self.output(scene.command)
        stride = max(1, (shutil.disk_usage(self.work).used - before) // PAGE // count)
        for pages in range(self.dice.randrange(stride), 1000, stride):
            self.restore(scene.name)
            filler = self.work / "filler"
            filler.write_bytes(bytes(shutil.disk_usage(self.work).free - pages * PAGE))
            sweep = self.start(scene.command)
            report, said = sweep.communicate()
            filler.unlink()
            what, told = f"{pages} pages free", "No space left" in said
            if (sweep.returncode, told) not in ((2, True), (0, True)) and report not in scene.reports:
                self.fault(scene, what, f"exit {sweep.returncode}: {said.strip()}")
            self.recover(scene, "full disks" if told else "disks with just enough room", what)
            if not sweep.returncode and not told:
                return

    def closed_pipes(self, scene: Scene) -> None:
        for stream in ("out", "err"):
            for signals in (":", "trap '' PIPE"):
                self.restore(scene.name)
                reader, writer = os.pipe()
                os.close(reader)
                ends = (writer, subprocess.DEVNULL) if stream == "out" else (subprocess.DEVNULL, writer)
                self.start(f"{signals}; {scene.command}", *ends).wait()
                os.close(writer)
                self.recover(scene, "closed pipes", f"std{stream} closed after {signals}")

    def races(self, scene: Scene, count: int) -> None:
        for delay in [0] + [self.dice.random() / 4 for _ in range(count - 1)]:
            self.restore(scene.name)
            first = self.start(scene.command)
            time.sleep(delay)
            sweeps = [first, self.start(scene.command)]
            what = f"two at once, {delay:.2f} s apart"
            for sweep, (report, said) in [(sweep, sweep.communicate()) for sweep in sweeps]:
                if sweep.returncode:
                    self.fault(scene, what, f"exit {sweep.returncode}: {said.strip()}")
                else:
                    self.compare(scene, what, report)
            self.trials["pairs of sweeps"] += 1

    def tears(self, scene: Scene) -> None:
        """Stops a sweep as it syncs the ledger, and cuts the last line; every other cut is filled with NULs.

        A whole sweep follows every 25th cut, and only the stages that read the ledger follow the others.
        """
        self.restore(scene.name)
        self.output(scene.command)
        saved = shutil.copytree(self.work / STORE / "sweeps/latest", self.root / "saved")
        state = f"--config {saved}/config --ledger {LEDGER} --quarantine .flakeguard/quarantine"
        stages = (f"fg-gate {state} {saved}/screened.jsonl {saved}/classify.jsonl | fg-cause |"
                  f"fg-act {state} --apply --local --replay | fg-report | tee {STORE}/sweeps/latest/report.txt;"
                  f"tail -n 2 {saved}/report.txt")
        synced = max(n for n, step in enumerate(scene.steps) if step[-1] == "ledger.jsonl.pending")
        syncs = [n for n, step in enumerate(scene.steps[:synced], 1) if step[:2] == ["fg-act", "fsync"]]
        self.kill(scene, syncs[-1], False)
        (self.work / STORE / "sweeps/latest").mkdir()
        self.save("torn")
        whole = (self.work / LEDGER).read_bytes()
        for length in range(whole.rfind(b"\n", 0, -1) + 1, len(whole)):
            self.restore("torn")
            (self.work / LEDGER).write_bytes(whole[:length].ljust(len(whole) * (length % 2), b"\0"))
            self.recover(scene, "torn ledgers", f"ledger cut at byte {length}", stages if length % 25 else "")


def main() -> int:
    parts = ["kill", "disk", "pipe", "race", "tear"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("parts", nargs="*", default=parts, help=" ".join(parts))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--scene", action="append", choices=[scene.name for scene in scenes()])
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if set(args.parts) - set(parts):
        parser.error("the parts are " + ", ".join(parts))
    if not args.inside:  # the small disk is mounted where only this script sees it
        with tempfile.TemporaryDirectory() as root:
            return subprocess.run(["unshare", "-rm", sys.executable, *sys.argv, "--inside", root]).returncode
    os.environ.update(PATH=f"{args.build.resolve()}/bin:{os.environ['PATH']}", LC_ALL="C")
    bench = Bench(args.inside, args.seed)
    chosen = [scene for scene in scenes() if not args.scene or scene.name in args.scene]
    for scene in chosen:
        bench.prepare(scene)
        print(f"{scene.name}: {len(scene.steps)} steps", flush=True)
    if "kill" in args.parts:
        bench.kills(chosen, args.kills)
    for scene in chosen:
        if "disk" in args.parts:
            bench.full_disks(scene, 12)
        if "pipe" in args.parts:
            bench.closed_pipes(scene)
        if "race" in args.parts:
            bench.races(scene, 4)
        if "tear" in args.parts and scene.name == "apply":
            bench.tears(scene)
    print(", ".join(f"{count} {kind}" for kind, count in bench.trials.items()) + f": {bench.faults} faults")
    return 1 if bench.faults else 0


if __name__ == "__main__":
    sys.exit(main())
