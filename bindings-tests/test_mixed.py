"""One loop on disk and on the real clock, shared by four processes in four languages."""

import subprocess
import sys
from contextlib import ExitStack

from loop_station import Station
from tools import HERE, VALGRIND, compiled

MIXED = HERE / "mixed"


def test_four_languages_share_a_loop(tmp_path):
    frame = {"goal": "Sum squares", "evidence": ["the sum"], "reviewers": ["NODE", "SHELL"]}
    station = Station.init(tmp_path, max_sessions=3, **frame)
    programs = [
        [*VALGRIND, compiled(MIXED / "tester.c")],
        ["node", MIXED / "reviewer.mjs"],
        ["sh", MIXED / "reviewer.sh", "001", "002", "003"],
        [sys.executable, MIXED / "executor.py"],
    ]
    with ExitStack() as running:
        processes = []
        for program in programs:
            processes.append(running.enter_context(subprocess.Popen(program, cwd=tmp_path)))
            running.callback(processes[-1].kill)
        assert [process.wait(timeout=240) for process in processes] == [0, 0, 0, 0]

    assert [finding for finding in station.audit().findings if finding.severity == "error"] == []
    assert station.status().state == "exhausted"
    parts = {"PYTHON EXECUTOR", "NODE REVIEWER", "SHELL REVIEWER", "C TESTER", "PYTHON SUPERVISOR"}
    done = [(s.session, f"{s.agent} {s.role}") for s in station.log().signals if s.status == "DONE"]
    assert sorted(done) == sorted((session, part) for session in (1, 2, 3) for part in parts)
