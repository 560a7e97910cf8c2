import subprocess
import sys
from itertools import islice

import graph
import pytest
from loop_station import Station

SESSION = ["executor", "supervisor", "reviewer", "supervisor"]


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING_V2", "false")


def test_the_script_runs_every_session_in_order(tmp_path):
    output = subprocess.check_output([sys.executable, graph.__file__, tmp_path], text=True)
    assert output.splitlines() == [*SESSION * 4, "best: bold"]
    assert Station.open(tmp_path).audit().findings == []


@pytest.mark.parametrize("nodes_run", [5, 6, 7])
def test_a_new_graph_carries_on_where_one_stopped(nodes_run, tmp_path):
    station = graph.lock_frame(tmp_path)
    loop = {"project": str(tmp_path)}
    first = graph.build().stream(loop)
    updates = list(islice(first, nodes_run))
    first.close()
    updates += graph.build().stream(loop)
    assert [node for update in updates for node in update] == SESSION * 4
    assert station.status().state == "exhausted"
    assert station.audit().ok
