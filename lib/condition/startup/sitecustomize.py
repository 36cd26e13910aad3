"""Python imports this at start-up in a run whose seed or clock fg-audit sets."""

import importlib.machinery
import importlib.util
import os
import sys
import time

HERE = os.path.dirname(__file__)


def seed(number: int) -> None:
    import random

    random.seed(number)
    open(os.path.join(HERE, "seeded-Python"), "w").close()


def mend_sleep() -> None:
    """libfaketime 0.9.10 shifts the monotonic deadline that time.sleep() has used since 3.11."""
    import select

    class Sleep:
        # Like a built-in and unlike a function, it does not become a method in a class.
        __name__ = "sleep"

        def __call__(self, seconds: float) -> None:
            select.select([], [], [], seconds)

    setattr(time, "sleep", Sleep())


def load_the_hidden_one() -> None:
    others = [folder for folder in sys.path if folder != HERE]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        module = sys.modules["sitecustomize"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


if "FLAKEGUARD_SEED" in os.environ:
    seed(int(os.environ["FLAKEGUARD_SEED"]))
if "FAKETIME" in os.environ:
    mend_sleep()
load_the_hidden_one()
