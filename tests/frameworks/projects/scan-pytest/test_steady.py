"""A careless scan would name each of these.

>>> n = 1
>>> n + 1
2
"""
import os
import subprocess
import sys
import unittest

import pytest

STEPS = []


@pytest.fixture(scope="class")
def leaky():
    yield
    raise OSError("the server did not stop")


@pytest.mark.usefixtures("leaky")
class TestTeardown:
    def test_one(self):
        assert "FLAKEGUARD_SCAN" not in os.environ

    def test_two(self):
        assert not hasattr(self, "used")
        self.used = True


class TestSteps(unittest.TestCase):
    def test_01_open(self):
        STEPS.append("open")

    def test_02_close(self):
        self.assertEqual(STEPS, ["open"])


class TestInstance(unittest.TestCase):
    def test_fresh(self):
        self.assertFalse(hasattr(self, "used"))
        self.used = True


@pytest.mark.parametrize("name", [os.urandom(4).hex()])
def test_renamed(name):
    assert len(name) == 0


def test_processes_differ():
    draw = [sys.executable, "-c", "import random; print(random.random())"]
    assert subprocess.check_output(draw) != subprocess.check_output(draw)
