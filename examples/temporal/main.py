"""The processes around the workflow. Each may run on its own machine; they share no disk."""

import argparse
import asyncio
import json
import math
from datetime import timedelta

from loop_station import Station
from temporalio import activity
from temporalio.client import Client, WorkflowExecutionStatus, WorkflowHandle
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.service import RPCError
from temporalio.worker import Worker
from workflow import Plan, Result, Review, ReviewedLoop


async def referee(client: Client, _: argparse.Namespace) -> None:
    """Host the workflow."""
    await Worker(
        client,
        task_queue="referee",
        workflows=[ReviewedLoop],
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
    ).run()


async def experiments(client: Client, options: argparse.Namespace) -> None:
    """Run experiments."""

    @activity.defn
    async def experiment(session: int) -> Result:
        print(f"running session {session}", flush=True)
        for _ in range(options.seconds):
            activity.heartbeat()
            await asyncio.sleep(1)
        strips = 4 * session
        estimate = sum(4 / (1 + ((n + 0.5) / strips) ** 2) for n in range(strips)) / strips
        candidate = "baseline" if session == 1 else f"strips-{strips}"
        return Result(candidate, abs(estimate - math.pi), json.dumps({"estimate": estimate}))

    await Worker(client, task_queue="experiments", activities=[experiment]).run()


async def review_if_asked(loop: WorkflowHandle[ReviewedLoop, str]) -> None:
    if request := await loop.query(ReviewedLoop.review_request, rpc_timeout=timedelta(seconds=5)):
        error = abs(json.loads(request.artifact)["estimate"] - 4 * math.atan(1))
        review = Review(request.session, f"It is off by {error:.3g}.")
        await loop.signal(ReviewedLoop.review, review)


async def reviewer(client: Client, options: argparse.Namespace) -> None:
    """Review each session of a loop that is running."""
    loop = client.get_workflow_handle(options.id)
    while (await loop.describe()).status == WorkflowExecutionStatus.RUNNING:
        try:
            await review_if_asked(loop)
        except RPCError as error:
            print(f"no answer from the referee, asking again: {error}", flush=True)
        await asyncio.sleep(0.5)


async def run(client: Client, options: argparse.Namespace) -> None:
    """Start the loop, or join it, and export it to a folder when it ends."""
    loop = await client.start_workflow(
        ReviewedLoop.run,
        Plan(options.sessions, options.review_seconds),
        id=options.id,
        task_queue="referee",
        id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
    )
    print(f"started {options.id}", flush=True)
    saved = await loop.result()
    station = Station.from_saved(saved.encode()).export(options.folder)
    print(f"best: {station.status().best}, audit ok: {station.audit().ok}")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--address", default="localhost:7233", help="the Temporal server")
    parser.add_argument("--id", default="reviewed-loop", help="the workflow")
    subparsers = parser.add_subparsers(required=True)
    parts = {}
    for part in (referee, experiments, reviewer, run):
        parts[part] = subparsers.add_parser(part.__name__, help=part.__doc__)
        parts[part].set_defaults(part=part)
    parts[experiments].add_argument("--seconds", type=int, default=5, help="how long one takes")
    parts[run].add_argument("folder")
    parts[run].add_argument("--sessions", type=int, default=3)
    parts[run].add_argument("--review-seconds", type=int, default=300)
    options = parser.parse_args()
    await options.part(await Client.connect(options.address), options)


if __name__ == "__main__":
    asyncio.run(main())
