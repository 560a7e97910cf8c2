import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from loop_station import Refusal, Station

import harness
import reviewer

COMMAND = [sys.executable, harness.__file__]


def kill_once(project, pattern):
    """Runs the harness until a file shows, then kills it and its reviewer outright."""
    process = subprocess.Popen([*COMMAND, project], stdout=subprocess.PIPE, start_new_session=True)
    try:
        while not any(project.glob(pattern)):
            assert process.poll() is None, f"it ended before writing {pattern}"
            time.sleep(0.005)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
    return process.communicate()[0].decode()


def test_it_carries_on_after_each_kill_and_ends_with_a_clean_loop(tmp_path):
    output = kill_once(tmp_path, "results/gamma-0.05.json")
    output += kill_once(tmp_path, "loop_station/**/session_004/**/*READY*")
    output += kill_once(tmp_path, "code_variants/session_007/*/model.py")
    output += subprocess.check_output([*COMMAND, tmp_path], text=True)

    station = Station.open(tmp_path)
    status = station.status()
    assert (status.state, status.budget.sessions_used) == ("exhausted", 8)
    assert status.retired == ["gamma", "penalty"]
    assert status.best == "shift-sideways"
    assert station.compare(candidate="shift-4-ways").gates[0].holds is False
    assert station.compare(candidate="gamma-0.05").samples == 16
    assert station.audit().findings == []
    reviews = [s for s in station.log().signals if (s.agent, s.status) == ("CHECKER", "DONE")]
    assert [review.session for review in reviews] == list(range(1, 9))
    assert "refused: premature_stop" in output
    assert "shift-sideways" in (tmp_path / "report.html").read_text()
    assert (tmp_path / "model.py").read_text() == Path(harness.HERE, "model.py").read_text()


def test_the_reviewer_blocks_a_gain_that_the_predictions_do_not_show(tmp_path):
    frame = {"evidence": harness.EVIDENCE}
    station = Station.init(tmp_path, goal="g", max_sessions=1, reviewers=["CHECKER"], frame=frame)
    session = next(station.sessions(agent="HARNESS"))
    (tmp_path / "results").mkdir()
    for candidate, claimed in [("baseline", 0.5), ("boast", 0.9)]:
        runs = [{"images": [0, 1], "predicted": [0, 7]}]
        (tmp_path / f"results/{candidate}.json").write_text(json.dumps({"runs": runs}))
        session.measure(candidate=candidate, metric="accuracy", values=[claimed] * 3)
    session.submit(report="Better.", proposal="Go on.", artifacts=["results/boast.json"])
    session.ready(analysis="It looks right.")

    reviewer.review(next(station.reviews(agent="CHECKER")), station, tmp_path)

    with pytest.raises(Refusal, match="review_quorum"):
        session.decide(decision="keep", reason="Better.")
