"""The checker of the manual must be able to fail."""

import check
import pytest

FAULTY = {
    "```\nls\n```": "no way to check",
    "```text\nls\n```": "no way to check",
    "  ~~~ruby\n  puts 1\n  ~~~": "no way to check",
    "```output\nfrom nothing\n```": "no way to check",
    "```sh\ntrue": "never ends",
    "```sh ignore\ntrue\n```": "ignore is not known",
    "```sh\nfalse | true\ntrue\n```": "bash ended with 1",
    "```sh run-by=.ci/run\n./dev tes\n```": "does not run: ./dev tes",
    "```console\n$ echo one\ntwo\n```": "but the output is",
    "```console\n$ echo one; echo two\non…\n```": "but the output is",
    "```python\nprint(1)\n```\n```output\n2\n```": "but the output is",
    "```sql\nSELECT 1 FROM nowhere\n```": "headwater ended with 2",
    "```c no_run\nint main(void) { return missing(); }\n```": "cc ended with 1",
    "```c\nint main(void) { return 3; }\n```": "main ended with 3",
    "```csv file=unused.csv\na\n```": "no later block uses",
    "```json\n{,}\n```": "Expecting",
    '```mermaid\nflowchart LR\n  A["open --> B\n```': "not a whole flowchart",
    "[a page](absent.md)": "leads nowhere",
    "# One\n[a heading](#two)": "leads nowhere",
}

SOUND = """# The `first` one
[Here](#the-first-one)
```csv file=rows.csv
one
two
three
```
```console
$ cat \\
    rows.csv
o…e
…
```
```sh run-by=.ci/run
./dev test  # everything
```
"""


@pytest.fixture
def faults_of(tmp_path):
    def faults_of(text):
        (tmp_path / "page.md").write_text(text + "\n", "utf-8")
        return check.faults_of(tmp_path / "page.md")

    check.use_installed_command()
    return faults_of


@pytest.mark.parametrize(("text", "message"), FAULTY.items())
def test_a_faulty_page_fails(faults_of, text, message):
    (fault,) = faults_of(text)
    assert message in fault


def test_a_sound_page_passes(faults_of):
    assert faults_of(SOUND) == []


def test_a_fault_is_the_exit_status(tmp_path, monkeypatch):
    (tmp_path / "page.md").write_text("```\n```\n")
    monkeypatch.setattr("sys.argv", ["check.py", str(tmp_path / "page.md")])
    assert check.main() == 1
