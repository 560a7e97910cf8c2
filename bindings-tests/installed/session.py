"""One reviewed session through the installed package. Usage: session.py PROJECT"""

import sys

from loop_station import Station

station = Station.init(
    sys.argv[1], goal="Less loss", max_sessions=1, evidence=["loss"], reviewers=["B"]
)
station.start(agent="A")
station.submit(agent="A", report="It fell.", proposal="Go on.")
station.ready(agent="A", analysis="It holds.")
station.review(agent="B", text="I agree.")
station.decide(agent="A", decision="keep", reason="It is better.")
print("audit ok:", str(station.audit().ok).lower())
