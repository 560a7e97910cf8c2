"""The programs in the docs run, and print what the pages say. Rust's are in test_install.py."""

import re
import sys

import pytest
from tools import VALGRIND, code_blocks, compiled, run

LAUNCHERS = {
    "c": lambda source: [*VALGRIND, compiled(source)],
    "cpp": lambda source: [*VALGRIND, compiled(source)],
    "python": lambda source: [sys.executable, source],
}


@pytest.mark.parametrize(
    ("page", "language"), [("c.md", "c"), ("c.md", "cpp"), ("embedding.md", "python")]
)
def test_a_page_prints_what_it_says(page, language, tmp_path):
    for index, block in enumerate(code_blocks(page, language)):
        source = tmp_path / f"docs-{index}.{language}"
        source.write_text(block, encoding="utf-8")
        promised = re.findall(r"(?://|#) prints (.*)", block)
        assert promised
        assert run(*LAUNCHERS[language](source), cwd=tmp_path).splitlines() == promised
