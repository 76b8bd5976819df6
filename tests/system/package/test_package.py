"""What a user can do with the package alone."""

import json
import os
import re
import shutil
import socket
import subprocess
import warnings
import zipfile
from pathlib import Path

import pytest

BLACKOUTS = """
CREATE TABLE readings (customer_id BIGINT, reading_datetime TIMESTAMP, general_supply_kwh DOUBLE)
  WITH (event_time = 'reading_datetime');
CREATE VIEW blackouts AS
  SELECT window_start, count(*) AS meters
  FROM TUMBLE(readings, reading_datetime, INTERVAL '30 minutes')
  WHERE general_supply_kwh = 0
  GROUP BY window_start HAVING count(*) > 7;
"""

CMAKE_LISTS = """
cmake_minimum_required(VERSION 3.16)
project(meters C)
find_package(headwater 99 QUIET)
if(headwater_FOUND)
  message(FATAL_ERROR "a release passed for a later one")
endif()
find_package(headwater 0.1 REQUIRED)
add_executable(shared $ENV{EXAMPLES}/c/producer.c)
target_link_libraries(shared headwater::headwater)
add_executable(static $ENV{EXAMPLES}/c/producer.c)
target_link_libraries(static headwater::static)
"""


@pytest.fixture
def check_producer(shell, checkout):
    def check(program, links):
        assert shell(program) == (checkout / "examples/expected/producer.txt").read_text()
        found = re.findall(r"libheadwater\S* => (\S+)", shell(f"ldd {program}"))
        assert [path.rpartition("/")[0] for path in found] == [str(path) for path in links]

    return check


def test_pkg_config(shell, package, check_producer):
    shell(f"""
        cc $EXAMPLES/c/producer.c $(pkg-config --cflags --libs headwater) -o shared \
            -Wl,-rpath,{package.libraries}
        cc $EXAMPLES/c/producer.c -l:libheadwater.a -Wl,--as-needed \
            $(pkg-config --static --cflags --libs headwater) -o static
        c++ -std=c++20 -fsyntax-only $EXAMPLES/cpp/producer.cpp $(pkg-config --cflags headwater)
    """)
    check_producer("./shared", links=[package.libraries])
    check_producer("./static", links=[])


def test_cmake(shell, package, check_producer, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(CMAKE_LISTS)
    shell("cmake -G Ninja -B out -DCMAKE_PREFIX_PATH=$USR && cmake --build out")
    check_producer("out/shared", links=[package.libraries])
    check_producer("out/static", links=[])


def test_pkg_config_of_a_build_folder(shell, checkout, check_producer):
    shell(
        f"""
        cc $EXAMPLES/c/producer.c $(pkg-config --cflags --libs headwater) -o shared \
            -Wl,-rpath,'{checkout}/build/capi'
        echo '#include <headwater.hpp>' | c++ -std=c++20 -E -xc++ - $(pkg-config --cflags headwater)
        """,
        PKG_CONFIG_LIBDIR=str(checkout / "build/meson-uninstalled"),
        PKG_CONFIG_SYSROOT_DIR="",
    )
    check_producer("./shared", links=[checkout / "build/capi"])


@pytest.fixture
def readings(tmp_path):
    """Half-hourly readings in which 20 meters read zero at 11:30 on 1 July 2013."""
    copy = tmp_path / "meters.csv"
    if "HEADWATER_DATA" in os.environ:
        shutil.copy(Path(os.environ["HEADWATER_DATA"], "meters.csv"), copy)
    else:
        warnings.warn("HEADWATER_DATA names no real readings, so they are simulated", stacklevel=1)
        lines = ["customer_id,reading_datetime,general_supply_kwh"]
        for time, dark in {"11:00": 7, "11:30": 20, "12:00": 3}.items():
            lines += [f"{n},2013-07-01 {time}:00,{0 if n < dark else 0.25}" for n in range(47)]
        copy.write_text("\n".join(lines) + "\n")
    return [line.split(",") for line in copy.read_text().splitlines()]


def test_the_command_explains_the_blackout(shell, package, readings, tmp_path):
    (tmp_path / "blackouts.sql").write_text(BLACKOUTS)
    printed = shell("headwater run blackouts.sql --input meters.csv --journal log --format jsonl")
    result = json.loads(printed)
    assert result["row"] == {"window_start": "2013-07-01T11:30:00Z", "meters": 20}
    assert [row["id"] for row in result["inputs"]] == [
        f"readings:{number}"
        for number, (_, time, kwh) in enumerate(readings)
        if time == "2013-07-01 11:30:00" and float(kwh) == 0
    ]
    assert json.loads(shell("headwater why log blackouts:1 --format jsonl")) == result
    library = re.search(r"libheadwater\S* => (\S+)", shell("ldd $USR/bin/headwater"))[1]
    assert (package.libraries / "libheadwater.so").samefile(library)


@pytest.mark.parametrize("bus", ["kafka", "nats", "mqtt"])
def test_the_command_reaches_a_bus_with_its_own_module(package, bus):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        url = f"{bus}://127.0.0.1:{server.getsockname()[1]}/topic"
        with subprocess.Popen([package.usr / "bin/headwater", "tail", url], env={}) as command:
            try:
                with server.accept()[0]:
                    loaded = Path(f"/proc/{command.pid}/maps").read_text()
            finally:
                command.kill()
    assert f"{package.libraries}/headwater/headwater-{bus}.so" in loaded


def test_the_schema_compiles(shell):
    assert "struct Frame" in shell("capnp compile -ocapnp $USR/share/headwater/headwater.capnp")


def test_the_flink_jar_is_there(package):
    with zipfile.ZipFile(package.usr / "share/java/headwater-flink.jar") as jar:
        assert "headwater/flink/Headwater.class" in jar.namelist()


def test_its_dependencies_and_notices(shell, package):
    depends = shell(f"dpkg-deb --field '{package.file}' Depends")
    names = {dependency.split()[0] for dependency in depends.split(",")}
    assert names >= {"libzmq5", "librdkafka1", "libmosquitto1", "libsqlite3-0", "tzdata"}
    assert not [name for name in names if "headwater" in name or name.endswith("-dev")]
    notices = (package.documents / "copyright").read_text()
    for words in ("Apache License", "RE2", "CLI11"):
        assert words in notices


def test_nothing_in_it_leads_to_the_checkout(package, checkout):
    for file in package.root.rglob("*"):
        assert not file.is_file() or bytes(checkout / "build") not in file.read_bytes(), file
