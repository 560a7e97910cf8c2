"""Rust meets the corpus's expectations, and every other language matches Rust."""

import json

import pytest
from languages import speak
from scenarios import SCENARIOS, has_part, play
from tools import run, rust_driver


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return tmp_path_factory.mktemp("corpus") / "project"


@pytest.fixture(scope="module")
def reference(project):
    played = {}

    def through(language, name):
        if (language, name) not in played:
            with speak(language) as ask:
                played[language, name] = play(SCENARIOS[name], ask, project)
        return played[language, name]

    return through


def spelt(value):
    """JSON text, in which key order counts and `true`, `1` and `1.0` all differ."""
    return json.dumps(value, ensure_ascii=False, indent=1)


@pytest.mark.parametrize("name", SCENARIOS)
def test_rust_meets_the_expectations(name, reference):
    answers, _ = reference("rust", name)
    for step, answer in answers:
        refusal = answer.get("refused", {})
        context = f"{step}\ngave {spelt(answer)}"
        assert refusal.get("code") == step.get("refused"), context
        assert has_part(refusal or answer, step.get("reply", {})), context


@pytest.mark.parametrize("language", ["c", "cpp"])
def test_answers_and_files_are_those_of_rust(language, reference, project):
    # A frame records that its `init` had `--now`, so the command is held to Rust on that clock.
    rust = "rust-agent-clock" if language == "command" else "rust"
    with speak(language) as ask:
        for name, steps in SCENARIOS.items():
            expected_answers, expected_files = reference(rust, name)
            answers, files = play(steps, ask, project)
            for (step, answer), (_, expected) in zip(answers, expected_answers):
                assert spelt(answer) == spelt(expected), f"{name}: {step}"
            assert files == expected_files, name


def test_the_corpus_has_every_operation_and_refusal():
    catalogue = json.loads(run(rust_driver(), "--catalogue"))
    steps = [step for steps in SCENARIOS.values() for step in steps]
    accepted = {step.get("op") for step in steps if "refused" not in step}
    assert set(catalogue["operations"]) - accepted == set()
    assert set(catalogue["refusals"]) - {step.get("refused") for step in steps} == set()
