"""For tests that take the `page` fixture."""

import pytest

# Firefox is slow to start and to drive, so it gets only the tests that lean most on the browser.
in_both_browsers = pytest.mark.parametrize("page", ["Chromium", "Firefox"], indirect=True)
