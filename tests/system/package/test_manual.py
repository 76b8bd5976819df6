"""The man page and the completions, in the programs that read them."""

import re

import pytest

# Each prints what Tab offers at the end of $LINE.
COMPLETERS = {
    "bash": r"""bash -c '
        source /usr/share/bash-completion/bash_completion
        source $USR/share/bash-completion/completions/headwater
        COMP_LINE=$LINE COMP_POINT=${#LINE}
        read -ra COMP_WORDS <<<"${LINE//=/ = }"
        [[ $LINE != *" " ]] || COMP_WORDS+=("")
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        compopt() { :; }
        _headwater
        printf "%s\n" "${COMPREPLY[@]}"'""",
    "fish": r"""fish --no-config -c '
        source $USR/share/fish/vendor_completions.d/headwater.fish
        complete --do-complete $LINE'""",
    # zsh completes only on a terminal, so a second one runs on a pty and notes its matches.
    "zsh": r"""cat >.zshrc <<'END'
        fpath=($USR/share/zsh/vendor-completions $fpath)
        unsetopt auto_list # which may ask a question
        autoload compinit && compinit -u -d $USR/../zsh-dump
        compadd() {
          local -a matches
          [[ " $* " == *\ -[OAD]\ * ]] || builtin compadd -O matches "$@"
          print -rl -- $matches >>offered
          builtin compadd "$@"
        }
        complete-and-leave() { BUFFER=$LINE CURSOR=$#LINE; zle complete-word; exit }
        zle -N zle-line-init complete-and-leave
END
        : >offered
        zsh -fc 'zmodload zsh/zpty; zpty inner zsh -di; while zpty -r inner line; do :; done'
        cat offered""",
}


@pytest.fixture(params=COMPLETERS)
def offers(request, shell, tmp_path):
    (tmp_path / "meters.csv").touch()
    (tmp_path / "meters-log").mkdir()

    def complete(line):
        printed = shell(COMPLETERS[request.param], LINE=f"headwater {line}", TERM="dumb")
        words = (line.split("\t")[0] for line in printed.splitlines())
        return {word.rstrip("/=").rpartition("=")[2] for word in words if word}

    return complete


def flags_in(text):
    return set(re.findall(r"--[a-z-]+", text))


def subcommands(shell):
    names = re.findall(
        r"^  ([\w-]+)", shell("headwater --help").partition("Subcommands:")[2], re.MULTILINE
    )
    assert {"run", "why"} <= set(names)
    return names


def test_the_man_page_has_every_subcommand_and_flag(shell):
    assert shell("mandoc -Tlint -Werror $USR/share/man/man1/headwater.1.gz") == ""
    page = re.sub(".\b", "", shell("mandoc -Tascii -Owidth=300 $USR/share/man/man1/headwater.1.gz"))
    sections = dict(re.findall(r"^   ([\w-]+)\n((?: {7}.*\n|\n)+)", page, re.MULTILINE))
    assert list(sections) == subcommands(shell)
    for name, section in sections.items():
        assert flags_in(section) == flags_in(shell(f"headwater {name} --help")) - {"--help"}


def test_completion(offers, shell):
    assert offers("") == set(subcommands(shell))
    assert offers("run q.sql --") == flags_in(shell("headwater run --help"))
    assert offers("run q.sql --provenance ") == {"off", "backward", "forward"}
    assert offers("export log --format=s") == {"sqlite"}
    assert offers("run q.sql --input readings=met") == {"meters.csv", "meters-log"}
    assert offers("why --format text met") == {"meters-log"}
    assert offers("run q.sql --batch-rows ") == set()
