"""When the flake fails it skips its clean-up, and the steady tests on both sides are not to blame."""
import time

HELD = []


def test_steady_before():
    assert not HELD


def test_west():
    HELD.append(1)
    assert time.localtime().tm_gmtoff != -11 * 3600
    HELD.clear()


def test_steady_after():
    assert not HELD
