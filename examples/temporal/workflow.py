"""A reviewed loop as a Temporal workflow, whose state is a station in memory.

The kernel reads no disk, clock or random source of its own, so a replay rebuilds the same bytes.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Optional

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from loop_station import Refusal, Station

AGENT = "HARNESS"
REVIEWER = "REVIEWER"


@dataclass
class Plan:
    sessions: int
    review_seconds: int
    saved: Optional[str] = None


@dataclass
class Result:
    candidate: str
    error: float
    artifact: str


@dataclass
class Review:
    session: int
    text: str


@dataclass
class Request:
    session: int
    artifact: str


@workflow.defn
class ReviewedLoop:
    @workflow.init
    def __init__(self, plan: Plan) -> None:
        if plan.saved:
            self.station = Station.from_saved(plan.saved.encode(), clock=workflow.now)
            return
        self.station = Station.in_memory(
            goal="Estimate pi by the midpoint rule",
            max_sessions=plan.sessions,
            reviewers=[REVIEWER],
            frame={
                "evidence": [{"metric": "error", "direction": "min", "deterministic": True}],
                "review_wait_policy": {"start_timeout_seconds": plan.review_seconds},
            },
            clock=workflow.now,
        )

    @workflow.run
    async def run(self, plan: Plan) -> str:
        """Gives the finished loop, as `Station.from_saved` reads it."""
        while self.station.next(agent=AGENT).action == "start":
            if workflow.info().is_continue_as_new_suggested():
                workflow.continue_as_new(replace(plan, saved=self.station.save().decode()))
            session = self.station.start(agent=AGENT, axis="strips").session
            candidate = await self.experiment(session)
            await self.reviews_or_deadline()
            self.decide(candidate)
        return self.station.save().decode()

    async def experiment(self, session: int) -> str:
        # If its worker dies, the heartbeats stop and another worker runs it again.
        result: Result = await workflow.execute_activity(
            "experiment",
            session,
            result_type=Result,
            task_queue="experiments",
            start_to_close_timeout=timedelta(hours=2),
            heartbeat_timeout=timedelta(seconds=3),
        )
        path = f"results/{session}.json"
        self.station.files[path] = result.artifact
        self.station.measure(
            agent=AGENT, candidate=result.candidate, metric="error", values=[result.error]
        )
        report = f"The error of {result.candidate} is {result.error:.3g}."
        self.station.submit(agent=AGENT, report=report, proposal="More strips.", artifacts=[path])
        self.station.ready(agent=AGENT, analysis="The estimate is in the artifact, to be checked.")
        return result.candidate

    async def reviews_or_deadline(self) -> None:
        """The station's deadline becomes a durable timer."""
        while (turn := self.station.next(agent=AGENT)).action == "wait" and turn.deadline:
            with suppress(asyncio.TimeoutError):
                await workflow.wait_condition(
                    lambda: self.station.next(agent=AGENT) != turn,
                    timeout=max(turn.deadline - workflow.now(), timedelta(milliseconds=1)),
                )

    def decide(self, candidate: str) -> None:
        if candidate == "baseline":
            self.station.decide(agent=AGENT, decision="keep", reason="This is the error to beat.")
            return
        comparison = self.station.compare(candidate=candidate)
        self.station.decide(
            agent=AGENT,
            decision="promote" if comparison.promotable else "retire",
            candidate=candidate,
            reason=comparison.message,
        )

    @workflow.signal
    def review(self, review: Review) -> None:
        # A signal has no reply, and an exception here would stall the workflow.
        try:
            self.station.review(agent=REVIEWER, session=review.session, text=review.text)
        except Refusal as refusal:
            workflow.logger.warning("The review was refused: %s", refusal)

    @workflow.query
    def review_request(self) -> Optional[Request]:
        turn = self.station.next(agent=REVIEWER)
        if turn.action != "review" or turn.session is None:
            return None
        return Request(turn.session, self.station.files[f"results/{turn.session}.json"].decode())
