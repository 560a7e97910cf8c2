"""Reviews each session by scoring its saved predictions again: `python reviewer.py FOLDER`."""

import math
import sys
from pathlib import Path
from statistics import fmean

from loop_station import Refusal, Session, Station
from sklearn.datasets import load_digits

from experiment import results

LABELS = load_digits().target


def accuracy(project: Path, candidate: str) -> float:
    runs = results(project, candidate)["runs"]
    return fmean((LABELS[run["images"]] == run["predicted"]).mean() for run in runs)


def review(session: Session, station: Station, project: Path) -> None:
    candidate = next(Path(path).stem for path in session.read if path.startswith("results/"))
    claim = station.compare(candidate=candidate)
    score, best = accuracy(project, candidate), claim.best or candidate
    gain = score - accuracy(project, best)
    found = f"The predictions of {candidate} score {score:.4f}, which is {gain:+.4f} on {best}."
    if math.isclose(gain, claim.gain or 0, abs_tol=1e-6):
        advice = "Promote it." if claim.promotable else f"Stay with {best}."
        session.review(text=f"{found} The recorded samples agree.", recommend=advice)
    else:
        reason = f"{found} The recorded samples say {claim.gain}."
        session.signal(role="REVIEWER", status="BLOCKED", reason=reason)


def main(project: Path) -> None:
    station = Station.open(project)
    try:
        for session in station.reviews(agent="CHECKER"):
            review(session, station, project)
    except Refusal as refusal:
        # A reviewer that outlived a killed harness is standing by already.
        if refusal.code != "watcher_exists":
            raise


if __name__ == "__main__":
    main(Path(sys.argv[1]))
