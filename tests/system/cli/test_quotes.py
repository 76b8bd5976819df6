"""Files whose quotes are not those of RFC 4180."""

import pytest
from reading import read, run_of

COLUMNS = "note TEXT, v BIGINT"
INCHES = 'ts\tnote\tv\n1\t"open\t1\n2\tplain\t2\n3\tpipe 5"\t4\n'


def test_a_cell_that_swallows_rows_is_reported(headwater):
    run = run_of(headwater, INCHES, COLUMNS)
    _, _, said = read(headwater, run, "v")
    assert "line 2: a quoted cell runs on to line 4" in said and "--quote none" in said
    assert read(headwater, run, "note", "--quote", "none") == (
        ['"open', "plain", 'pipe 5"'],
        [],
        "",
    )


def test_a_bad_row_does_not_take_the_rows_that_it_swallowed_along(headwater):
    run = run_of(headwater, 'ts,note,v\n1,"open,1\n2,plain,2\n3,pipe,5"\n4,a,4\n', COLUMNS)
    values, rejected, _ = read(headwater, run, "v")
    assert values == [2, 4] and len(rejected) == 2 and "--quote none" in rejected[0]


@pytest.mark.parametrize(
    "content",
    ['ts,note,v\n1,"a, b\nc, d, e",1\n', 'note,ts,v\n"a\nb",1,1\n', 'ts,v,note\n1,1,"a\nb"\n'],
)
def test_an_ordinary_cell_of_several_lines_is_not(headwater, content):
    assert read(headwater, run_of(headwater, content, COLUMNS), "v") == ([1], [], "")


def test_another_quote(headwater):
    run = run_of(headwater, "ts,note,v\n1,'a,''b',1\n2,\"c,2\n3,'d',3\n", COLUMNS)
    assert read(headwater, run, "note", "--quote", "t='")[0] == ["a,'b", '"c', "d"]


def test_mysql_exports(headwater):
    content = '1\t"a\\\tb\\\nc\\\\\t1\n2\t\\N\t\\N\n3\t\\\\N\\n\t3\n4\tplain\t4\n'
    flags = "--header", "none", "--quote", "none", "--escape", "\\"
    notes = read(headwater, run_of(headwater, content, COLUMNS), "note", *flags)
    assert notes == (['"a\tb\nc\\', None, "\\N\n", "plain"], [], "")

    run = run_of(headwater, 'ts,note,v\n1,"a \\"b\\", c",1\n', COLUMNS)
    assert "--escape" in read(headwater, run, "note")[1][0]
    assert read(headwater, run, "note", "--escape", "\\")[0] == ['a "b", c']


@pytest.mark.parametrize("flags", [["--quote", "ab"], ["--escape", "n"], ["--quote", ","]])
def test_a_mark_that_cannot_work_is_refused(headwater, flags):
    headwater(*run_of(headwater, INCHES, COLUMNS), *flags, status=2)


def test_quotes_that_never_pair_up_are_followed_once(headwater):
    run = run_of(headwater, "ts,note,v\n" + '1,a","b\n' * 20_000 + "2,c,2\n", COLUMNS)
    values, rejected, _ = read(headwater, run, "v")
    assert values == [2] and len(rejected) == 20_000
    assert sum("on this line" not in message for message in rejected) == 2
