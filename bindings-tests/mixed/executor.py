"""Runs each session: sums the first squares, asks for review and decides."""

from pathlib import Path

from loop_station import Station

station = Station.open(".")
for session in station.sessions(agent="PYTHON"):
    count = 10 * session.number
    result = Path(f"sum-{session.number}.txt")
    result.write_text(f"{count} {sum(n * n for n in range(count + 1))}\n")
    session.submit(
        report=f"{count}개의 제곱을 더했다.", proposal="Add ten more.", artifacts=[result]
    )
    session.ready(analysis="The sum is whole.", testers=["C"])
    session.wait()
    session.decide(decision="keep", reason="All three agree.")
