"""Building and running the programs that these tests need."""

import os
import re
import shlex
import subprocess
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
BUILD = TARGET / "bindings-tests"
# Rust holds its static tables and thread handles by inner pointers, which count as "possibly lost".
VALGRIND = [
    "valgrind",
    "--quiet",
    "--error-exitcode=99",
    "--leak-check=full",
    "--show-leak-kinds=definite,indirect",
    "--errors-for-leak-kinds=definite,indirect",
]


def run(*command, cwd=ROOT, env=None):
    """The output of a command that must succeed."""
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=1200,
    )
    assert done.returncode == 0, f"{command} gave {done.returncode}:\n{done.stdout}\n{done.stderr}"
    return done.stdout


@cache
def rust_programs():
    """Selected as `make test-rust` selects them, so that its builds are reused."""
    packages = ["--workspace", "--exclude", "loop-py", "--exclude", "loop-node"]
    run("cargo", "build", *packages, "--bin", "loop-station", "--example", "rust-driver")
    return TARGET / "debug"


def rust_driver():
    return rust_programs() / "examples/rust-driver"


def native_command():
    return rust_programs() / "loop-station"


@cache
def c_prefix():
    run("make", "install", f"PREFIX={BUILD / 'prefix'}", "PROFILE=dev")
    return BUILD / "prefix"


@cache
def compiled(source):
    """A C or C++ program, built against the installed library with every warning an error."""
    compiler = ["cc", "-std=c99"] if source.suffix == ".c" else ["c++", "-std=c++17"]
    search = {"PKG_CONFIG_PATH": str(c_prefix() / "lib/pkgconfig")}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "loop_station", env=search))
    program = BUILD / source.name.replace(".", "-")
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", "-pthread"]
    run(*compiler, *strict, source, *flags, f"-Wl,-rpath,{c_prefix() / 'lib'}", "-o", program)
    return program


def code_blocks(page, language):
    """The blocks of one language on a page of the docs. There is at least one."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    assert blocks, f"{page} has no {language}"
    return blocks
