import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).resolve().with_name("check_includes.py")


@pytest.fixture
def check(tmp_path):
    """Takes files and what each includes, and returns the complaints."""

    def run(files):
        for name, targets in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text("".join(f"#include {each}\n" for each in targets))
        command = [sys.executable, CHECK, *files]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == (1 if done.stderr else 0)
        return done.stderr

    return run


def test_includes_that_point_one_way_pass(check):
    files = {
        "runtime/base/a.hpp": ["<vector>", '"runtime/base/b.hpp"'],
        "runtime/base/b.hpp": [],
        "forward/feed.hpp": ['"runtime/base/a.hpp"', '"forward/wire/frame.hpp"'],
        "forward/wire/frame.hpp": ['"forward/generated.capnp.h"'],
        "bindings/cpp/tests/a.cpp": ['"tests/support/b.hpp"'],
        "tests/support/b.hpp": ['"forward/feed.hpp"'],
    }
    assert check(files) == ""


@pytest.mark.parametrize(
    ("source", "spelling", "target"),
    [
        ("runtime/base/a.cpp", '"forward/b.hpp"', "forward/b.hpp"),
        ("runtime/base/a.cpp", '"../../forward/b.hpp"', "forward/b.hpp"),
        ("forward/a.cpp", "<headwater.h>", "capi/include/headwater.h"),
        ("capi/src/a.cpp", "<headwater.hpp>", "bindings/cpp/headwater.hpp"),
        ("bindings/cli/a.cpp", '"tests/support/b.hpp"', "tests/support/b.hpp"),
    ],
)
def test_an_include_that_points_up_is_named(check, source, spelling, target):
    said = check({source: ["<string>", spelling], target: []})
    assert "points up" in said
    assert f"{source}:2 includes {target}" in said


def test_a_generated_header_has_a_layer_too(check):
    assert "points up" in check({"runtime/a.cpp": ['"forward/generated.capnp.h"']})


@pytest.mark.parametrize(
    "folders",
    [["runtime/a", "runtime/b"], ["forward", "forward/net"], [f"capi/{n}" for n in range(5)]],
)
def test_each_include_of_a_circle_is_named(check, folders):
    # No file is in a circle; only the folders are.
    steps = list(zip(folders, folders[1:] + folders[:1], strict=True))
    files = {f"{folder}/x.hpp": [] for folder in folders}
    said = check(files | {f"{start}/x.cpp": [f'"{end}/x.hpp"'] for start, end in steps})
    assert said.count("in a circle") == 1
    for start, end in steps:
        assert f"{start}/x.cpp:1 includes {end}/x.hpp" in said


def test_every_circle_is_reported(check):
    pairs = ["ab", "ba", "cd", "dc"]
    files = {f"runtime/{start}/x.hpp": [f'"runtime/{end}/x.hpp"'] for start, end in pairs}
    assert check(files).count("in a circle") == 2
