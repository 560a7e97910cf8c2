"""The example's real processes, against a real dev server on loopback."""

import asyncio
import shutil
import sys
from contextlib import AsyncExitStack, suppress

import main
import pytest
from loop_station import Station
from temporalio.testing import WorkflowEnvironment
from workflow import Review, ReviewedLoop


@pytest.fixture
def on_server(tmp_path, monkeypatch):
    """Runs `scenario(loop, spawn)`, and gives the station that it exported to `out`."""
    temporal = shutil.which("temporal")
    assert temporal, "put Temporal's command on PATH; conda-forge has it as temporalio-cli"
    monkeypatch.setenv("TEMPORAL_VERSION_CHECK_DISABLED", "1")

    async def serve(scenario, settings):
        settings = ["frontend.enableServerVersionCheck=false", *settings]
        async with AsyncExitStack() as stack:
            server = await WorkflowEnvironment.start_local(
                ip="127.0.0.1",
                dev_server_existing_path=temporal,
                dev_server_extra_args=[f"--dynamic-config-value={one}" for one in settings],
            )
            client = (await stack.enter_async_context(server)).client

            async def spawn(*words):
                address = client.service_client.config.target_host
                command = [sys.executable, main.__file__, "--address", address, *words]
                process = await asyncio.create_subprocess_exec(
                    *command, cwd=tmp_path, stdout=asyncio.subprocess.PIPE
                )
                stack.push_async_callback(kill, process)
                return process

            await asyncio.wait_for(
                scenario(client.get_workflow_handle("reviewed-loop"), spawn), 240
            )

    def run(scenario, *settings):
        asyncio.run(serve(scenario, settings))
        return Station.open(tmp_path / "out")

    return run


async def kill(process):
    with suppress(ProcessLookupError):
        process.kill()
    await process.wait()


def sessions_with(station, role, status):
    return [s.session for s in station.log().signals if (s.role, s.status) == (role, status)]


def test_each_session_counts_once_although_both_workers_are_killed(on_server):
    async def scenario(loop, spawn):
        referee, quick = await spawn("referee"), await spawn("experiments", "--seconds=0")
        run = await spawn("run", "out")
        assert await run.stdout.readline() == b"started reviewed-loop\n"
        await loop.signal(ReviewedLoop.review, Review(9, "A stray review changes nothing."))
        while not await loop.query(ReviewedLoop.review_request):
            await asyncio.sleep(0.2)
        await kill(quick)

        slow = await spawn("experiments", "--seconds=3600")
        reviewer = await spawn("reviewer")
        assert await slow.stdout.readline() == b"running session 2\n"
        await kill(slow)
        await kill(referee)

        await spawn("referee")
        heir = await spawn("experiments", "--seconds=0")
        assert await heir.stdout.readline() == b"running session 2\n"
        assert await run.stdout.readline() == b"best: strips-12, audit ok: True\n"
        assert await reviewer.wait() == 0

    station = on_server(scenario)
    assert station.audit().findings == []
    assert station.status().budget.sessions_used == 3
    assert sessions_with(station, "EXECUTOR", "RUNNING") == [1, 2, 3]
    for role in ("EXECUTOR", "REVIEWER", "SUPERVISOR"):
        assert sessions_with(station, role, "DONE") == [1, 2, 3]


def test_timers_pass_a_silent_reviewer_and_the_state_moves_to_a_new_run(on_server):
    async def scenario(loop, spawn):
        await spawn("referee")
        await spawn("experiments", "--seconds=0")
        run = await spawn("run", "out", "--sessions=2", "--review-seconds=1")
        assert await run.wait() == 0
        first_event = (await loop.fetch_history()).events[0]
        assert first_event.workflow_execution_started_event_attributes.continued_execution_run_id

    station = on_server(scenario, "limit.historyCount.suggestContinueAsNew=10")
    assert station.audit().ok
    assert sessions_with(station, "SUPERVISOR", "TIMEOUT") == [1, 2]
    assert sessions_with(station, "REVIEWER", "DONE") == []
