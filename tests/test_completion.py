"""Completion, by pressing Tab in real shells."""

import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest

from support.command import ANYPROF, ROOT, anyprof, report, run, tool

# Ctrl-T prints the line as it stands between two marks, and clears it.
SETUP = {
    "bash": f"""
        source '{ROOT}/completion/anyprof.bash'
        show() {{ echo "<<$READLINE_LINE>>"; READLINE_LINE=; }}
        bind -x '"\\C-t": show'
        bind 'set show-all-if-ambiguous on'
        bind 'set completion-query-items 0'
        bind 'set page-completions off'
    """,
    "zsh": """
        fpath=($HOME $fpath) LISTMAX=1000
        autoload -U compinit && compinit -u -D
        show() { print -r -- "<<$BUFFER>>"; BUFFER=; }
        zle -N show && bindkey -e && bindkey '^T' show
        unsetopt listambiguous automenu
    """,
}
PATIENCE = 120


class Shell:
    def __init__(self, name, home):
        for file in ("work/solver", "work/my profile.out", "work/sources/a.c", "work/recent.out"):
            (home / file).parent.mkdir(exist_ok=True)
            (home / file).touch()
        (home / "_anyprof").symlink_to(ROOT / "completion/anyprof.zsh")
        (home / "_anyprof-gprof").symlink_to(ROOT / "completion/anyprof-gprof.zsh")
        (home / f".{name}rc").write_text(SETUP[name] + "PS1='ready> '\n")
        (home / "my-long-job").touch(0o755)
        path = f"{ANYPROF.parent}:{home}:{os.environ['PATH']}"
        self.terminal, theirs = pty.openpty()
        run_control = ["--rcfile", home / ".bashrc"] if name == "bash" else ["-d"]
        self.process = subprocess.Popen(
            [tool(name), *run_control, "-i"],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            cwd=home / "work",
            env={"HOME": home, "PATH": path, "TERM": "dumb", "COLUMNS": "200", "LINES": "999"},
            start_new_session=True,
        )
        os.close(theirs)
        self.read_until("ready> ")

    def read_until(self, pattern):
        text = ""
        while not re.search(pattern, text, re.S):
            assert select.select([self.terminal], [], [], PATIENCE)[0], text
            text += os.read(self.terminal, 65536).decode()
        return text

    def press_tab(self, line):
        """The line afterwards, and everything shown on the way."""
        os.write(self.terminal, f"{line}\t\x14".encode())
        shown = self.read_until("<<.*>>.*\n")
        os.write(self.terminal, b"\n")
        if "ready> " not in shown.rpartition(">>")[2]:
            self.read_until("ready> ")
        return re.search("<<(.*)>>", shown)[1], shown

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)


@pytest.fixture(scope="module", params=SETUP)
def shell(request, tmp_path_factory):
    session = Shell(request.param, tmp_path_factory.mktemp(request.param))
    yield session
    session.close()


@pytest.mark.parametrize(
    "typed, completed",
    [
        ("di", "diff "),
        ("reco", "record "),
        ("rece", "recent.out "),
        ("solver my", "solver my\\ profile.out "),
        ("solver di", "solver di"),
        ("--bri", "--brief "),
        ("--sysr", "--sysroot="),
        ("--sysroot=so", "--sysroot=sources/"),
        ("-I so", "-I sources/"),
        ("-o sol", "-o solver "),
        ("--output=sol", "--output=solver "),
        ("--limit=sol", "--limit=sol"),
        ("--format=call", "--format=callgrind "),
        ("--format call", "--format callgrind "),
        ("--format=top sol", "--format=top solver "),
        ("--flat-profile sol", "--flat-profile solver "),
        ("-p sol", "-p solver "),
        ("--demangle=ru", "--demangle=rust "),
        ("diff --norm", "diff --normalize "),
        ("diff --format=call", "diff --format=call"),
        ("diff solver --vs rec", "diff solver --vs recent.out "),
        ("record --app", "record --append "),
        ("record -o so", "record -o sources/"),
        ("record -F 99 my-long", "record -F 99 my-long-job "),
        ("record -- my-long", "record -- my-long-job "),
        ("record -- ./solver rec", "record -- ./solver recent.out "),
        ("record ./solver --app", "record ./solver --app"),
    ],
)
def test_tab_completes(shell, typed, completed):
    assert shell.press_tab(f"anyprof {typed}")[0] == f"anyprof {completed}"


@pytest.mark.parametrize(
    "typed, completed",
    [
        ("--format=call", "--format=callgrind "),
        ("rec", "recent.out "),
        ("diff --sysr", "diff --sysroot="),
    ],
)
def test_the_gprof_link_has_the_options_but_no_commands(shell, typed, completed):
    assert shell.press_tab(f"gprof {typed}")[0] == f"gprof {completed}"


def test_bash_leaves_another_gprof_to_its_own_completion():
    Path("gprof").symlink_to(ROOT / "completion/anyprof.bash")
    Path("bin").mkdir()
    Path("bin/gprof").touch(0o755)
    settings = {"PATH": f"bin:{ANYPROF.parent}"}
    script = "source ./gprof; echo $?; complete -p"
    said = run(tool("bash"), "-c", script, env=settings).stdout
    assert said == "1\ncomplete -o default -F _anyprof anyprof\n"


@pytest.mark.parametrize("command", [[], ["diff"], ["record"]], ids=str)
def test_every_option_and_format_in_the_help_is_offered(shell, command):
    text = report(*command, "--help")
    start = " ".join(["anyprof", *command])
    options = re.findall(r"^ +(?:(-\w),? )?(--[a-z-]+)?", text, re.M)
    offered = set(re.findall(r"--?[\w-]+", shell.press_tab(f"{start} -")[1]))
    assert {name for pair in options for name in pair if name} - offered == set()
    assert "--help" in offered
    formats = re.findall(r"^  (\w+)", text.partition("\nFormats:")[2], re.M)
    assert set(formats) <= set(shell.press_tab(f"{start} --format=")[1].split())


@pytest.mark.parametrize("script", ["anyprof.bash", "anyprof.zsh"])
def test_the_listed_values_are_accepted(script):
    text = Path(ROOT, "completion", script).read_text()
    lists = re.findall(r"(--[a-z-]+)(?:=|\\\[)\*\) .*'\(?([\w .-]+)\)?' ;;", text)
    assert len(lists) >= 5
    for option, values in lists:
        command = ["diff"] if option == "--trials" else []
        anyprof(*command, f"{option}=nonsense", "--version", status=1)
        for value in values.split():
            anyprof(*command, f"{option}={value}", "--version")
