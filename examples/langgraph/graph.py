"""A reviewed loop as a LangGraph graph. The station's `next` chooses every edge.

It tunes the step size of gradient descent on Rosenbrock's valley. Replace the three nodes' work
with your agents and keep the routing. Usage: python graph.py PROJECT
"""

import json
import sys
from pathlib import Path
from typing import Optional, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from loop_station import Station
from loop_station.types import Decision

STEP_SIZES = {"baseline": 0.0002, "doubled": 0.0004, "timid": 0.0001, "bold": 0.001}
ROLE_OF = {
    "start": "executor",
    "submit": "executor",
    "ready": "supervisor",
    "wait": "reviewer",
    "decide": "supervisor",
}


class Loop(TypedDict):
    """All else is in the folder, so the graph resumes with or without a checkpointer."""

    project: str


def loss(x: float, y: float) -> float:
    return (1 - x) ** 2 + 100 * (y - x * x) ** 2


def descend(step_size: float) -> tuple[float, float]:
    x, y = -1.0, 1.0
    for _ in range(5000):
        dx, dy = 2 * (x - 1) - 400 * x * (y - x * x), 200 * (y - x * x)
        x, y = x - step_size * dx, y - step_size * dy
    return x, y


def candidate_of(session: Optional[int]) -> str:
    assert session, "a node runs only once a session has started"
    return list(STEP_SIZES)[session - 1]


def executor(state: Loop) -> None:
    station = Station.open(state["project"])
    session = station.start(agent="HARNESS", axis="step size").session
    candidate = candidate_of(session)
    point = descend(STEP_SIZES[candidate])
    result = f"{candidate}.json"
    Path(state["project"], result).write_text(json.dumps({"point": point, "loss": loss(*point)}))
    station.measure(
        agent="HARNESS", candidate=candidate, metric="loss", values=[loss(*point)], run="descent"
    )
    station.submit(
        agent="HARNESS",
        report=f"A step of {STEP_SIZES[candidate]} ends at a loss of {loss(*point):.4g}.",
        proposal="Try the next step size.",
        artifacts=[result],
    )


def reviewer(state: Loop) -> None:
    station = Station.open(state["project"])
    session = station.next(agent="REVIEWER").session
    result = json.loads(Path(state["project"], f"{candidate_of(session)}.json").read_text())
    recomputed = loss(*result["point"])
    verdict = "as reported" if recomputed == result["loss"] else "not what was reported"
    station.review(agent="REVIEWER", session=session, text=f"I get {recomputed:.4g}, {verdict}.")


def supervisor(state: Loop) -> None:
    station = Station.open(state["project"])
    turn = station.next(agent="HARNESS")
    candidate = candidate_of(turn.session)
    decision: Decision
    if candidate == "baseline":
        decision, reason = "keep", "This is the loss to beat."
    else:
        comparison = station.compare(candidate=candidate)
        decision, reason = "promote" if comparison.promotable else "retire", comparison.message
    if turn.action == "ready":
        station.ready(agent="HARNESS", analysis=reason)
    else:
        station.decide(agent="HARNESS", decision=decision, candidate=candidate, reason=reason)


def route(state: Loop) -> str:
    """The graph ends with the budget, or when a person must answer or repair."""
    return ROLE_OF.get(Station.open(state["project"]).next(agent="HARNESS").action, END)


def build() -> CompiledStateGraph[Loop]:
    graph = StateGraph(Loop)
    for node in (executor, reviewer, supervisor):
        graph.add_node(node)
    for source in (START, *graph.nodes):
        graph.add_conditional_edges(source, route, [*graph.nodes, END])
    return graph.compile()


def lock_frame(project: str) -> Station:
    metric = {"metric": "loss", "direction": "min", "deterministic": True}
    return Station.init(
        project,
        goal="Reach the floor of Rosenbrock's valley in 5000 steps",
        max_sessions=len(STEP_SIZES),
        reviewers=["REVIEWER"],
        frame={"evidence": [metric]},
    )


if __name__ == "__main__":
    station = lock_frame(sys.argv[1])
    for update in build().stream({"project": sys.argv[1]}):
        print(*update)
    print("best:", station.status().best)
