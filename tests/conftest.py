import os
import signal
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from support.command import build, symbol_table


def pytest_configure():
    """The tests' programs must not inherit what nohup or a shell's "&" ignores."""
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def may_skip(test, reason):
    lines = Path(__file__).with_name("allowed_skips.txt").read_text().splitlines()
    rows = (line.split(None, 1) for line in lines if line and not line.startswith("#"))
    name = test.removeprefix("tests/")
    return any(fnmatchcase(name, tests) and fnmatchcase(reason, why) for tests, why in rows)


def fail_unlisted_skip(report):
    """In CI, a test that stops running must not pass for one that passes."""
    if not report.skipped or not os.environ.get("CI"):
        return
    is_expected_failure = hasattr(report, "wasxfail")
    reason = (
        report.wasxfail if is_expected_failure else report.longrepr[2].removeprefix("Skipped: ")
    )
    if not may_skip(report.nodeid, reason):
        vars(report).pop("wasxfail", None)
        report.outcome = "failed"
        report.longrepr = f"skipped for a reason that is not in allowed_skips.txt: {reason}"


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    fail_unlisted_skip((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    fail_unlisted_skip((yield).get_result())


@pytest.fixture(autouse=True)
def work_in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "GPROF_PATH", "DEBUGINFOD_URLS", "ANYPROF_PAGER":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PAGER", "cat")


@pytest.fixture(scope="session")
def regions(tmp_path_factory):
    """A program for synthetic profiles, and its functions' addresses according to nm."""
    path = tmp_path_factory.mktemp("regions") / "regions"
    build("truth/regions.c", "-no-pie", "-Wl,--section-start=.fast=0x600000", output=path)
    return path, {name: address for name, (address, _) in symbol_table(path).items()}


@pytest.fixture(scope="session")
def browsers():
    """Returns the browser of a name, which it starts when it is first asked for."""
    started = {}

    def get(name):
        if name not in started:
            started[name] = getattr(pytest.importorskip("support.browser"), name)()
        return started[name]

    yield get
    for browser in started.values():
        browser.driver.quit()


@pytest.fixture
def page(browsers, request):
    """Chromium, unless the test names another browser. Its console must stay empty."""
    browser = browsers(getattr(request, "param", "Chromium"))
    browser.resize(1440, 900)
    yield browser
    assert browser.console() == []
