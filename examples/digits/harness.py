"""Tunes a digit classifier in a reviewed loop: `python harness.py FOLDER`.

Kill it at any moment and run it again, and it carries on.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from loop_station import Refusal, Session, Station
from loop_station.types import Comparison, Decision

from experiment import results, results_file, train, with_shifts

HERE = Path(__file__).parent
EVIDENCE = [
    {"metric": "accuracy", "direction": "max", "min_gain": 0.001, "paired": True},
    {"metric": "support_vectors", "at_most": 650},
]
# Each session's axis, its candidate, and what it changes in the best settings so far.
PLAN: dict[int, tuple[str, str, dict[str, Any]]] = {
    1: ("gamma", "baseline", {"source": "model.py", "C": 1, "gamma": 0.01}),
    2: ("gamma", "gamma-0.05", {"gamma": 0.05}),
    3: ("gamma", "gamma-0.2", {"gamma": 0.2}),
    4: ("gamma", "gamma-1", {"gamma": 1}),
    5: ("penalty", "C-10", {"C": 10}),
    6: ("penalty", "C-100", {"C": 100}),
    7: ("augmentation", "shift-4-ways", {"shifts": [(1, 0), (-1, 0), (0, 1), (0, -1)]}),
    8: ("augmentation", "shift-sideways", {"shifts": [(0, 1), (0, -1)]}),
}


def execute(session: Session, project: Path, best: str | None) -> None:
    _, candidate, change = PLAN[session.number]
    settings = (results(project, best)["settings"] if best else {}) | change
    if shifts := settings.pop("shifts", None):
        reason = "No setting adds training data."
        variant = session.variant(slug=candidate, reason=reason, sources=["model.py"])
        settings["source"] = variant.files[0]
        code = with_shifts((project / "model.py").read_text(), shifts)
        (project / settings["source"]).write_text(code)

    runs = train(project / settings["source"], settings["C"], settings["gamma"])
    artifact = results_file(project, candidate)
    artifact.write_text(json.dumps({"settings": settings, "runs": runs}))
    for run in runs:
        for metric, value in run["metrics"].items():
            seed = f"seed-{run['seed']}"
            session.measure(candidate=candidate, metric=metric, values=[value], run=seed)

    following = PLAN.get(session.number + 1)
    session.submit(
        report=f"Trained {candidate} on {len(runs)} seeds with {settings}.",
        proposal=f"Try {following[1]}." if following else "Check the best on fresh data.",
        artifacts=[artifact],
    )


def judge(number: int, verdict: Comparison) -> Decision:
    if verdict.promotable:
        return "promote"
    if verdict.candidate == verdict.best:
        return "keep"
    if not all(gate.holds for gate in verdict.gates):
        return "retire"
    if verdict.worth_more:
        return "needs_more_evidence"
    axis_goes_on = any(axis == PLAN[number][0] for n, (axis, *_) in PLAN.items() if n > number)
    return "return_to_best" if axis_goes_on else "pivot_axis"


def run_loop(station: Station, project: Path) -> None:
    for session in station.sessions(agent="HARNESS", axis=lambda number: PLAN[number][0]):
        candidate = PLAN[session.number][1]
        if session.needs("submit"):
            execute(session, project, station.status().best)
        verdict = station.compare(candidate=candidate)
        if session.needs("ready"):
            session.ready(analysis=verdict.message, questions=["Do the predictions bear it out?"])
        session.wait()

        if session.number == 3:  # What an eager agent would do after two gains.
            try:
                session.decide(decision="stop", reason="It got better.")
            except Refusal as refusal:
                print(f"   refused: {refusal.code}: {refusal.message}")
        decision = judge(session.number, verdict)
        session.decide(decision=decision, candidate=candidate, reason=verdict.message)
        print(f"{session.number}  {candidate}: {decision}. {verdict.message}", flush=True)


def main(project: Path) -> None:
    (project / "results").mkdir(parents=True, exist_ok=True)
    shutil.copy(HERE / "model.py", project)
    station = Station.init(
        project,
        goal="Raise the accuracy on handwritten digits, from 200 training images",
        max_sessions=len(PLAN),
        reviewers=["CHECKER"],
        frame={"evidence": EVIDENCE, "protected_paths": ["model.py"]},
    )
    with subprocess.Popen([sys.executable, HERE / "reviewer.py", project]) as reviewer:
        try:
            run_loop(station, project)
        finally:
            reviewer.terminate()

    if not (audit := station.audit()).ok:
        sys.exit(f"The audit failed: {audit.findings[0].message}")
    station.report(output="report.html")
    print(f"Best: {station.status().best}. The audit passes. See {project / 'report.html'}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
