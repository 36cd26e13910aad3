"""Each test here fails under one condition, unless its name says otherwise."""
import time
from pathlib import Path

SETTINGS = {}
SEEN = []


def test_victim():
    assert "debug" not in SETTINGS


def test_second_victim():
    assert not SETTINGS.get("debug")


def test_steady_polluter():
    SETTINGS["debug"] = True


def test_steady_setter():
    Path("made").write_text("")


def test_brittle():
    assert Path("made").exists()


def test_twice():
    SEEN.append(1)
    assert SEEN == [1]


def test_zone():
    assert time.localtime().tm_gmtoff != 14 * 3600


def test_broken():
    assert sum([1, 1]) == 3
