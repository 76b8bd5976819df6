"""What the command makes of a journal that has been cut short, or has a flipped bit."""

import os
import re
import struct

import pytest
from test_resume import QUERY, RUN, as_csv, flip, rows, stop_partway

FLAGS = ("--input", "t.csv", "--rejects", "rejects", "--batch-rows", "50")
RECORD = struct.Struct("<IIQ")
FRAME_MARKER = 0x465748F7


@pytest.fixture(autouse=True)
def inputs(headwater):
    headwater.write("q.sql", QUERY)
    headwater.write("t.csv", as_csv(rows(8000)))


def segments(headwater):
    return sorted(headwater.folder.glob("j/*.segment"))


def frame_offsets(segment):
    content, offset, offsets = segment.read_bytes(), 16, []
    while offset < len(content):
        marker, size, _ = RECORD.unpack_from(content, offset)
        offsets += [offset] * (marker == FRAME_MARKER)
        offset += RECORD.size + size
    return offsets


@pytest.mark.parametrize("removed", ["nothing", "*.index", "*.synced"])
@pytest.mark.parametrize("cut", ["in a frame", "between frames", "before the end", "to nothing"])
def test_a_finished_journal_that_is_cut_short_is_reported(headwater, cut, removed):
    headwater(*RUN, *FLAGS, "--print", "none")
    (segment,) = segments(headwater)
    offsets = frame_offsets(segment)
    middle = offsets[len(offsets) // 2]
    sizes = {"in a frame": middle + 50, "between frames": middle, "before the end": offsets[-1]}
    os.truncate(segment, sizes.get(cut, 0))
    for path in segment.parent.glob(removed):
        path.unlink()
    for question in ("results j", "results j --why", "runs j", "why j sums:9999"):
        said = headwater(*question.split(), status=1).stderr
        assert "cut short" in said and segment.name in said
    assert "no end" in headwater("tail", "j", status=1).stderr


def test_a_deleted_last_segment_is_reported_and_made_again(headwater):
    whole = headwater.objects("run", "q.sql", *FLAGS)
    stop_partway(headwater, *FLAGS[:4], lines=100)
    checkpoint = (headwater.folder / "j/checkpoint").read_bytes()
    headwater(*RUN, *FLAGS, "--resume")
    segments(headwater)[-1].unlink()
    assert "cut short" in headwater("results", "j", status=1).stderr

    headwater.write("j/checkpoint", checkpoint)
    assert "cut short" in headwater(*RUN, *FLAGS, "--resume").stderr
    assert headwater.objects("results", "j", "--why") == whole


def test_a_killed_run_has_lost_nothing(headwater):
    stop_partway(headwater, *FLAGS[:4], lines=100, how=9)
    with segments(headwater)[0].open("ab") as segment:
        segment.write(RECORD.pack(FRAME_MARKER, 4096, 0))
    headwater("results", "j")


@pytest.mark.parametrize("has_index", [True, False])
def test_a_flipped_bit_in_the_first_frame_loses_no_result(headwater, has_index):
    whole = headwater.objects(*RUN, *FLAGS)
    flip(segments(headwater)[0], 100)
    if not has_index:
        next(headwater.folder.glob("j/*.index")).unlink()
    assert headwater.objects("results", "j", "--why", status=1) == whole
    assert "restore the journal" in headwater("results", "j", status=1).stderr


@pytest.mark.parametrize(
    ("frame", "byte"), [(0, 100), (1, 40), (5, 0), (-3, 60), (-1, 60), (-1, 5)]
)
def test_a_flipped_bit_before_the_checkpoint_does_not_block_resuming(headwater, frame, byte):
    whole = headwater.objects("run", "q.sql", *FLAGS)
    before = len(stop_partway(headwater, *FLAGS[:4], lines=100))
    checkpoint = (headwater.folder / "j/checkpoint").read_bytes()
    (segment,) = segments(headwater)
    flip(segment, frame_offsets(segment)[frame] + byte)

    done = headwater(*RUN, *FLAGS, "--resume", "--print", "none")
    assert segment.name in done.stderr and "the run goes on" in done.stderr
    found = headwater.objects("results", "j", "--why", status=1)
    assert found[before - len(whole) :] == whole[before:]
    assert len(found) > len(whole) - 20 and all(result in whole for result in found[:before])
    events = headwater.objects("tail", "j")
    fed = [event["id"] for event in events if event["event"] == "result"]
    assert fed == [result["id"] for result in found] and events[-1]["event"] == "end"

    # As if it had been killed before its next checkpoint.
    headwater.write("j/checkpoint", checkpoint)
    headwater(*RUN, *FLAGS, "--resume", "--print", "none")
    assert headwater.objects("results", "j", "--why", status=1) == found


def test_damage_after_the_checkpoint_names_a_way_on_that_works(headwater):
    whole = headwater.objects("run", "q.sql", *FLAGS)
    stop_partway(headwater, *FLAGS[:4], lines=100)
    checkpoint = (headwater.folder / "j/checkpoint").read_bytes()
    headwater(*RUN, *FLAGS, "--resume")
    headwater.write("j/checkpoint", checkpoint)
    segment = segments(headwater)[-1]
    flip(segment, frame_offsets(segment)[8] + 40)

    said = headwater(*RUN, *FLAGS, "--resume", status=1).stderr
    path, size = re.search(r"cut (\S+) to (\d+) bytes", said).groups()
    assert "leave out --resume" in said
    os.truncate(path, int(size))
    headwater(*RUN, *FLAGS, "--resume")
    assert headwater.objects("results", "j", "--why") == whole
