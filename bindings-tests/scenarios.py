"""Reading the corpus, and playing a scenario through one language."""

import json
import shutil
from contextlib import ExitStack
from datetime import datetime, timedelta

from languages import driver
from tools import HERE

START = datetime(2026, 3, 2, 9)
LOCKS = ".loop-station"


def expand(steps, others):
    for step in steps:
        yield from expand(others[step["use"]], others) if "use" in step else [step]


def load():
    for file in sorted((HERE / "corpus").glob("*.json")):
        scenarios = json.loads(file.read_text(encoding="utf-8"))
        for name, steps in scenarios.items():
            yield f"{file.stem}: {name}", list(expand(steps, scenarios))


SCENARIOS = dict(load())


def files_in(project):
    paths = (path.relative_to(project) for path in project.rglob("*") if path.is_file())
    return {str(path): (project / path).read_bytes() for path in paths if LOCKS not in path.parts}


def has_part(whole, part):
    if isinstance(part, dict):
        return isinstance(whole, dict) and all(
            key in whole and has_part(whole[key], value) for key, value in part.items()
        )
    if isinstance(part, list):
        return (
            isinstance(whole, list) and len(whole) == len(part) and all(map(has_part, whole, part))
        )
    return whole == part and isinstance(whole, bool) == isinstance(part, bool)


def edit_by_hand(project, step):
    (verb,) = step.keys() & {"write", "append", "replace", "remove"}
    file = project / step[verb]
    if verb == "remove":
        file.unlink()
        return
    if verb == "replace":
        text = file.read_bytes().decode()
        assert step["old"] in text, f"{step}: the file holds\n{text}"
        text = text.replace(step["old"], step["new"])
    else:
        text = json.dumps(step["json"], ensure_ascii=False) if "json" in step else step["text"]
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("ab" if verb == "append" else "wb") as opened:
        opened.write(text.encode() * step.get("times", 1))


def play(steps, ask, project):
    """Every answer, and the files at the end. Each run has the same path, which files may hold."""
    shutil.rmtree(project, ignore_errors=True)
    project.mkdir()
    now, answers = START, []
    with ExitStack() as waiters:
        for step in steps:
            time = f"{now.isoformat()}Z"
            if "op" in step:
                before = files_in(project) if "refused" in step else None
                answer = ask(project / step.get("dir", ""), time, step["op"], step.get("with", {}))
                assert before is None or files_in(project) == before, f"{step} changed files"
                answers.append((step, answer))
                now += timedelta(seconds=1)
            elif "clock" in step:
                now += timedelta(seconds=step["clock"])
            elif "waiting" in step:
                waiter = waiters.enter_context(driver("rust-announcing", finish=False))
                assert waiter(project, time, "wait", {"agent": step["waiting"]}) == "waiting"
            else:
                edit_by_hand(project, step)
    return answers, files_in(project)
