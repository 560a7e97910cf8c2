"""One whole cycle on a real git repository: a failing test, a repair, a review and a receipt.

Run it with `make example-cycle`. The host runs git and the commands, and the station says what
comes next. The maker and the checker are plain functions here; yours would call agents.
"""

from __future__ import annotations

import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from loop_station import Refusal, Station

BRANCH = "add-median"
TESTS = f"{shlex.quote(sys.executable)} -B -m unittest"
PULL_REQUEST = {
    "type": "pull_request",
    "number": 7,
    "title": "Add median",
    "head_branch": BRANCH,
    "labels": ["ready:project-loop"],
}
MEDIAN = """\
def median(values):
    return values[len(values) // 2]
"""
TEST_MEDIAN = """\
import unittest
from median import median

class Median(unittest.TestCase):
    def test_unsorted(self):
        self.assertEqual(median([3, 1, 2]), 2)
"""


def git(folder: Path, *words: str) -> str:
    settings = ["-c", "user.name=maker", "-c", "user.email=maker@example.invalid"]
    command = ["git", *settings, "-c", "commit.gpgsign=false", *words]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return done.stdout.strip()


def commit(folder: Path, message: str) -> str:
    git(folder, "add", "--all")
    git(folder, "commit", "--message", message)
    return git(folder, "rev-parse", "HEAD")


def make_repository(project: Path) -> Station:
    """A repository whose one pull request has a failing test."""
    git(project, "init", "--initial-branch", "main")
    station = Station.at(project)
    station.cycle.init(repository="acme/stats", verifications=[TESTS])
    commit(project, "Set up the project loop")
    git(project, "switch", "--create", BRANCH)
    (project / "median.py").write_text(MEDIAN)
    (project / "test_median.py").write_text(TEST_MEDIAN)
    commit(project, "Add median")
    git(project, "switch", "main")
    return station


def repair(worktree: Path) -> None:
    """The maker."""
    source = worktree / "median.py"
    source.write_text(source.read_text().replace("return values", "return sorted(values)"))


def review(worktree: Path, start: str) -> list[str]:
    """The checker, who only reads."""
    changed = git(worktree, "diff", "--name-only", start).splitlines()
    return [f"the repair edits {file}" for file in changed if file.startswith("test_")]


def run_cycle(project: Path, station: Station) -> str | None:
    """Takes the pull request from DISCOVER to HANDOFF, and gives the comment to post."""
    cycle, worktree = station.cycle, project / ".project-loop/worktrees/pull-request-7"
    start = git(project, "rev-parse", BRANCH)
    step = cycle.discover(candidates=[PULL_REQUEST], commit=git(project, "rev-parse", "HEAD"))
    while step.state not in ("HANDOFF", "STOP"):
        print(step.state)
        head = git(project, "rev-parse", BRANCH)
        if step.state == "CLAIM":
            step = cycle.claim(agent="maker", commit=head, scope=["*.py"])
        elif step.state == "ISOLATE":
            git(project, "worktree", "add", str(worktree), BRANCH)
            step = cycle.isolate(worktree=str(worktree), branch=BRANCH, commit=head)
        elif step.state == "RECONCILE":
            # A branch that contains main cannot conflict with it. Git fails here if it does not.
            git(project, "merge-base", "--is-ancestor", "main", BRANCH)
            step = cycle.reconcile(commit=head)
        elif step.state == "BASELINE":
            step = cycle.baseline()
        elif step.state == "VERIFY":
            tests = subprocess.run(
                shlex.split(TESTS), cwd=worktree, capture_output=True, text=True, check=False
            )
            step = cycle.verify(
                commit=head,
                exit_codes=[tests.returncode],
                summaries=[tests.stderr.strip().splitlines()[-1]],
                failures=re.findall(r"^(?:FAIL|ERROR): (\w+)", tests.stderr, re.MULTILINE),
            )
        elif step.state == "REPAIR":
            repair(worktree)
            repaired = commit(worktree, "Sort before taking the middle")
            changed = git(worktree, "diff", "--name-only", head).splitlines()
            step = cycle.repair(agent="maker", commit=repaired, changed_files=changed)
        elif step.state == "INDEPENDENT_REVIEW":
            try:
                cycle.review(agent="maker", verdict="pass", commit=head)
            except Refusal as refusal:
                print(f"  refused ({refusal.code}): {refusal.message}")
            findings = review(worktree, start)
            step = cycle.review(
                agent="project-verifier",
                verdict="fail" if findings else "pass",
                commit=git(worktree, "rev-parse", "HEAD"),
                findings=findings,
                changed_files=git(worktree, "diff", "--name-only", "HEAD").splitlines(),
            )
        else:
            step = cycle.receipt()
    return step.comment


def main(project: Path) -> None:
    station = make_repository(project)
    print("HANDOFF", run_cycle(project, station), sep="\n\n")
    station.cycle.handoff(posted="standard output")
    print(f"The cycle {station.status().state}; audit ok: {station.audit().ok}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
