"""make install and uninstall, configure's complaints, and make deps.

make distcheck tests the tarball, a fresh clone and the installed program at work.
"""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.command import ANYPROF, ROOT, built_with, run, tool

BUILD = "build/release" if ANYPROF.parent == ROOT else os.path.relpath(ANYPROF.parent, ROOT)
SETTINGS = {"PATH": os.environ["PATH"], "HOME": "/home/user"}
FOR_THE_LINK = {
    "share/man/man1/gprof.1",
    "share/bash-completion/completions/gprof",
    "share/zsh/site-functions/_anyprof-gprof",
}


def make(*arguments, **variables):
    """Run make without letting it rebuild the program that other tests are running."""
    command = ["make", "-s", "-C", ROOT, "-f", "mk/build.mk", "-o", "program", f"BUILD={BUILD}"]
    return run(*command, f"DESTDIR={Path.cwd()}/stage", *arguments, env=SETTINGS | variables)


def staged(prefix=""):
    top = Path(f"stage{prefix}")
    return {str(path.relative_to(top)) for path in top.rglob("*") if not path.is_dir()}


@pytest.mark.parametrize(
    "argument, prefix",
    [
        ("prefix=/usr", "/usr"),
        ("PREFIX=/opt/my tools", "/opt/my tools"),
        ("prefix=/home/o'brien", "/home/o'brien"),
        ("prefix=~/.local", "/home/user/.local"),
    ],
)
def test_everything_is_installed_and_uninstalled(argument, prefix):
    make("install", argument, "GPROF_LINK=yes")
    expected = {
        "bin/anyprof",
        "bin/gprof",
        "share/bash-completion/completions/anyprof",
        "share/zsh/site-functions/_anyprof",
        *FOR_THE_LINK,
        *(f"share/doc/anyprof/{page}.md" for page in ("README", "CHANGELOG", "fixtures/README")),
        *(f"share/doc/anyprof/man/{page.name}" for page in ROOT.glob("man/*")),
        *(f"share/doc/anyprof/examples/{file.name}" for file in ROOT.glob("examples/*.c")),
        *(f"share/doc/anyprof/docs/{page.name}" for page in ROOT.glob("docs/*.*")),
        *(f"share/man/man{page.suffix[1]}/{page.name}" for page in ROOT.glob("man/*")),
        *(["lib/anyprof/libanyprof-record.so"] if built_with("RECORDER") else []),
        *(["lib/libanyprof-gmon.a", "lib/pkgconfig/anyprof-gmon.pc"] if built_with("GMON") else []),
    }
    assert staged(prefix) == expected and len(staged()) == len(expected)
    assert "anyprof" in run(f"stage{prefix}/bin/gprof", "--version").stdout
    assert not make("install", argument).stderr
    make("uninstall", argument)
    assert not staged() and not list(Path("stage").rglob("anyprof"))


def test_the_gprof_link_can_be_left_out():
    make("install", "prefix=/usr", "GPROF_LINK=no")
    assert os.listdir("stage/usr/bin") == ["anyprof"]
    assert not staged("/usr") & FOR_THE_LINK


def test_the_installed_pages_link_to_what_is_there():
    make("install", "prefix=/usr")
    documents = Path("stage/usr/share/doc/anyprof")
    run(ROOT / "scripts/check-links.sh", documents)
    (documents / "new.md").write_text(
        "# A `page`\n[a](#a-page) [b](README.md#absent) [c](gone.md)\n"
    )
    said = run(ROOT / "scripts/check-links.sh", documents, status=1).stderr
    assert re.findall(r"link to (\S+)", said) == ["README.md#absent", "gone.md"]


@pytest.mark.parametrize(
    "name", ["man/man1/gprof.1", "man/man1/gprof.1.gz", "bash-completion/completions/gprof"]
)
def test_the_files_of_another_gprof_are_left_alone(name):
    theirs = Path("stage/usr/share", name)
    theirs.parent.mkdir(parents=True)
    theirs.write_text("binutils")
    assert "left alone" in make("install", "prefix=/usr", "GPROF_LINK=yes").stderr
    assert list(theirs.parent.glob("gprof*")) == [theirs]
    make("uninstall", "prefix=/usr")
    assert staged("/usr/share") == {name} and theirs.read_text() == "binutils"


@pytest.mark.parametrize("kind", ["file", "link", "dangling link"])
def test_another_gprof_is_left_alone(kind):
    gprof = Path("stage/usr/bin/gprof")
    gprof.parent.mkdir(parents=True)
    if kind == "file":
        gprof.write_text("binutils")
    else:
        gprof.symlink_to("/bin/sh" if kind == "link" else "x86_64-linux-gnu-gprof")
    before = gprof.lstat()
    assert "left alone" in make("install", "prefix=/usr", "GPROF_LINK=yes").stderr
    assert not staged("/usr") & FOR_THE_LINK
    make("uninstall", "prefix=/usr")
    assert (gprof.lstat().st_ino, gprof.lstat().st_ctime_ns) == (before.st_ino, before.st_ctime_ns)


@pytest.mark.parametrize(
    "header, options, packages",
    [
        ("zlib.h", [], "zlib1g-dev (apt), zlib-devel (dnf) or zlib (Homebrew)"),
        ("zstd.h", ["--with-zstd"], "libzstd-dev (apt), libzstd-devel (dnf) or zstd (Homebrew)"),
        ("gelf.h", [], "libelf-dev (apt), elfutils-libelf-devel (dnf). --without-libelf"),
    ],
)
def test_configure_names_a_missing_package(header, options, packages):
    Path(header).write_text("#error absent\n")
    result = run(ROOT / "configure", f"CPPFLAGS=-I{Path.cwd()}", *options, status=1, env=SETTINGS)
    assert packages in result.stderr and not Path("config.mk").exists()


def test_a_static_build_refuses_the_header_of_another_libdwarf():
    header = '#define DW_LIBDWARF_VERSION "0.0.0"\nconst char *dwarf_package_version(void);\n'
    Path("libdwarf.h").write_text(header)
    options = f"CPPFLAGS=-I{Path.cwd()}", "--enable-static"
    result = run(ROOT / "configure", *options, status=1, env=SETTINGS)
    assert "libdwarf.a is of another release" in result.stderr


def install_packages(*programs, user=1000, status=0):
    """Run make deps where the only package managers are mocks. Gives their calls, or the error."""
    Path("bin").mkdir()
    for name in ("env", "sort"):
        Path("bin", name).symlink_to(shutil.which(name))
    scripts = {name: f'echo "{name} $*"' for name in programs}
    scripts |= {"id": f"echo {user}", "sudo": 'printf "sudo "; "$@"', "dpkg-query": "exit 1"}
    for name, script in scripts.items():
        Path("bin", name).write_text(f"#!/bin/sh\n{script}\n")
        Path("bin", name).chmod(0o755)
    settings = {"PATH": str(Path("bin").resolve()), "HOME": "/home/user"}
    result = run(tool("make"), "-s", "-C", ROOT, "deps", env=settings, status=status)
    return (result.stderr if status else result.stdout).splitlines()


@pytest.mark.parametrize(
    "manager, user, start, package",
    [
        ("apt-get", 1000, "sudo apt-get install -y", "libdwarf-dev"),
        ("apt-get", 0, "apt-get install -y", "libiberty-dev"),
        ("dnf", 1000, "sudo dnf install -y", "elfutils-libelf-devel"),
        ("brew", 1000, "brew install", "dwarfutils"),
    ],
)
def test_make_deps_uses_the_package_manager_at_hand(manager, user, start, package):
    call = install_packages(manager, user=user)[-1]
    assert call.startswith(start) and package in call.split()


def test_make_deps_waits_for_nothing_but_the_compiler_and_libraries():
    update, install = install_packages("apt-get", "micromamba", "npm", "pip", user=0)
    others = {word for word in install.split()[2:] if not re.match(r"-|DPkg|.*-dev$", word)}
    assert update.startswith("apt-get update")
    assert others == {"build-essential", "autoconf", "pkg-config"}


def test_make_deps_prefers_the_systems_packages_to_homebrew():
    assert install_packages("brew", "dnf")[-1].startswith("sudo dnf")


def test_make_deps_lists_the_packages_where_it_cannot_install_them():
    assert "libdwarf-dev" in install_packages(status=2)[0]
