"""Holds today's library, schema and command to what each release promised."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import abi
import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
HEADER, MAP = ROOT / "capi/include/headwater.h", ROOT / "capi/headwater.map"
each_release = pytest.mark.parametrize("release", sorted(HERE.glob("*.*/")), ids=lambda p: p.name)


def run(*command, **options):
    return subprocess.check_output(command, encoding="utf-8", **options)


def symbols(*options):
    return set(run("nm", "--just-symbols", *options).split())


def exported():
    names = symbols("-D", "--defined-only", os.environ["HEADWATER_LIBRARY"])
    return {name for name in names if not re.fullmatch(r"HEADWATER_[\d.]+", name)}


def test_no_frozen_file_has_changed():
    sums = dict(line.split()[::-1] for line in (HERE / "SHA256SUMS").read_text().splitlines())
    files = [*HERE.glob("golden/**/*"), *HERE.glob("*.*/**/*")]
    assert sums == {
        str(file.relative_to(HERE)): hashlib.sha256(file.read_bytes()).hexdigest()
        for file in files
        if file.is_file() and file.suffix != ".index"
    }


def test_the_library_exports_the_header_and_nothing_else():
    declared = sorted(abi.prototypes(HEADER))
    assert sorted(re.findall(r"\bheadwater_[^;\s]*", MAP.read_text())) == declared
    assert sorted(name.partition("@@")[0] for name in exported()) == declared


@each_release
def test_a_release_keeps_its_version_node(release):
    node = f"@@HEADWATER_{release.name}"
    earlier = [other for other in HERE.glob("*.*/") if other < release]
    added = set(abi.prototypes(release / "headwater.h"))
    added = added.difference(*(abi.prototypes(other / "headwater.h") for other in earlier))
    assert {name for name in exported() if name.endswith(node)} == {name + node for name in added}
    assert "[libheadwater.so.0]" in run("readelf", "-d", os.environ["HEADWATER_LIBRARY"])


def abidiff(folder, release, header=HEADER, version_script=MAP):
    """Gives its report of what broke, or nothing."""
    (folder / "now.abi").write_text(abi.describe(header, version_script))
    command = ["abidiff", "--no-added-syms", release / "headwater.abi", folder / "now.abi"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode & 3 == 0, done.stderr  # these bits are abidiff's own failures
    return done.stdout if done.returncode else ""


@each_release
def test_signatures_and_layouts_are_kept(release, tmp_path):
    assert abidiff(tmp_path, release) == ""


@pytest.mark.parametrize(
    ("old", "new", "report"),
    [
        ("  size_t parent_count;", "  size_t parent_count, depth;", "size changed"),
        ("  int64_t first_time;", "  int32_t first_time;", "first_time"),
        ("  uint8_t is_end;", "  uint8_t is_last, is_end;", "offset changed"),
        ("size_t row,", "uint32_t row,", "headwater_pipeline_why"),
        ("void headwater_feed_cancel(headwater_feed* feed);", "", "1 Removed function"),
    ],
)
def test_abidiff_sees_a_break(tmp_path, old, new, report):
    (tmp_path / "changed.h").write_text(HEADER.read_text().replace(old, new))
    assert report in abidiff(tmp_path, HERE / "0.1", tmp_path / "changed.h")


def test_abidiff_allows_a_new_function(tmp_path):
    header, version_script = tmp_path / "grown.h", tmp_path / "grown.map"
    header.write_text(HEADER.read_text() + "int headwater_later(const headwater_row* row);\n")
    version_script.write_text(MAP.read_text() + "HEADWATER_99.0 { headwater_later; };\n")
    assert abidiff(tmp_path, HERE / "0.1", header, version_script) == ""
    assert "headwater_later" in (tmp_path / "now.abi").read_text()


@each_release
def test_constants_are_kept(release):
    def constants(header):
        macros = run("cc", "-E", "-dM", header)
        return set(re.findall(r"#define HEADWATER_(?!VERSION ).*", macros))

    assert "#define HEADWATER_TEXT 4" in constants(release / "headwater.h") <= constants(HEADER)


@each_release
def test_its_client_calls_every_function_and_passes(release, tmp_path):
    library, client = Path(os.environ["HEADWATER_LIBRARY"]), tmp_path / "client"
    run("cc", release / "client.c", library, f"-Wl,-rpath,{library.parent}", "-o", client)
    called = {name.partition("@")[0] for name in symbols("--undefined-only", client)}
    assert called >= abi.prototypes(release / "headwater.h").keys()
    run(client, tmp_path / "journal", env={})


@each_release
def test_the_schema_only_grows(release):
    def fields(schema):
        """Each line of the compiler's layout, after the names of the scopes that it is in."""
        scopes, found = [], set()
        for line in run("capnp", "compile", "-ocapnp", schema.name, cwd=schema.parent).splitlines():
            line = re.sub(r"# \d+ bytes, \d+ ptrs", "", line).strip()
            found.add((*scopes, line))
            scopes = scopes[:-1] if line == "}" else scopes + [line] * ("{" in line)
        return found

    assert fields(release / "headwater.capnp") - fields(ROOT / "forward/headwater.capnp") == set()


@each_release
def test_flags_are_kept(release):
    for line in (release / "flags.txt").read_text().splitlines():
        subcommand, *flags = line.split()
        usage = run(os.environ["HEADWATER"], subcommand, "--help")
        assert f"Usage: headwater {subcommand} " in usage
        offered = re.findall(r"^  (-\S+)", usage, re.MULTILINE)
        assert set(flags) <= set(",".join(offered).split(",")), subcommand


@pytest.fixture
def headwater(release, tmp_path):
    """Runs the command beside a copy of the release's stopped run."""
    shutil.copytree(release / "stopped", tmp_path, dirs_exist_ok=True)

    def printed_by(*arguments):
        printed = run(os.environ["HEADWATER"], *arguments, "--format", "jsonl", cwd=tmp_path)
        return [json.loads(line) for line in printed.splitlines()]

    return printed_by


@each_release
def test_a_stopped_run_is_resumed(headwater):
    query = ("run", "query.sql", "--input", "readings.csv")
    expected = headwater(*query)
    before = headwater("results", "journal", "--why")
    after = headwater(*query, "--journal", "journal", "--resume")
    assert before and after and before + after == expected
    assert headwater("results", "journal", "--why") == expected
    assert [each["state"] for each in headwater("runs", "journal")] == ["ended"]


@pytest.mark.parametrize("release", [HERE / "0.2"], ids=lambda p: p.name)
def test_a_recording_and_its_query_are_read(headwater, tmp_path):
    sql = (tmp_path / "query.sql").read_text()
    assert [query["sql"] for query in headwater("query", "journal")] == [sql]
    stored = headwater("results", "journal", "--why")
    (tmp_path / "higher.sql").write_text(sql.replace("> 0.2", "> 99"))
    lost = headwater("what-if", "journal", "higher.sql")
    before, after = (
        sorted(json.dumps([each["time"], each["row"], each["inputs"]]) for each in results)
        for results in (stored, lost)
    )
    assert before and before == after
