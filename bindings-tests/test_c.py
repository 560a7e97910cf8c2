"""The C interface and its wrapper, from real programs under valgrind."""

import pytest
from tools import HERE, VALGRIND, c_prefix, compiled, run


@pytest.mark.parametrize("source", ["interface.c", "wrapper.cpp"])
def test_the_program_passes_and_has_the_version_of_the_package(source, tmp_path):
    version = run(*VALGRIND, compiled(HERE / "c" / source), cwd=tmp_path)
    assert version == run(
        "pkg-config", "--modversion", c_prefix() / "lib/pkgconfig/loop_station.pc"
    )
