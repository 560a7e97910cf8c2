"""On a terminal the command shows what keeps it busy."""

import os
import pty
import select
import subprocess

import pytest
from tools import native_command, run

LONG_COMMANDS = {
    "of 1048576 MiB, weights": "submit --agent A --report R --proposal P --artifact weights",
    "Stand by until a session is ready": "wait --agent CRITIC",
}


@pytest.mark.parametrize(("shown", "words"), LONG_COMMANDS.items())
def test_a_long_command_shows_progress(shown, words, tmp_path):
    frame = "--goal G --max-sessions 1 --evidence E --reviewer CRITIC"
    run(native_command(), "init", *frame.split(), cwd=tmp_path)
    run(native_command(), "start", "--agent", "A", cwd=tmp_path)
    # Sparse, and so large that the command cannot end before it is seen.
    with (tmp_path / "weights").open("wb") as weights:
        weights.truncate(1 << 40)

    screen, terminal = pty.openpty()
    command = [native_command(), *words.split()]
    with subprocess.Popen(command, cwd=tmp_path, stderr=terminal, env={"TERM": "xterm"}) as process:
        try:
            seen = b""
            while seen.count(b"\x1b[2K") < 2:
                assert select.select([screen], [], [], 60)[0], seen
                seen += os.read(screen, 4096)
            assert shown in seen.decode()
        finally:
            process.kill()
            os.close(screen)
            os.close(terminal)
            (tmp_path / "weights").unlink()
