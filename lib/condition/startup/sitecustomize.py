"""Python imports this at start-up in a run whose seed or clock fg-audit sets."""

import importlib.machinery
import importlib.util
import os
import sys
import time
from typing import Any

HERE = os.path.dirname(__file__)


class NumpySeeder:
    """An import hook that seeds NumPy once the test has imported it."""

    def __init__(self, source: Any) -> None:
        self.source = source

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path) if name == "numpy.random" else None
        if spec:
            execute = spec.loader.exec_module

            def execute_and_seed(module: Any) -> None:
                execute(module)
                module.seed(self.source.getrandbits(32))
                if hasattr(module, "bit_generator"):
                    module.bit_generator.randbits = self.source.getrandbits

            spec.loader.exec_module = execute_and_seed
        return spec


def seed(number: int) -> None:
    import random
    import uuid

    random.seed(number)
    # What would seed itself draws from `source`. Each process gets its own, or their UUIDs would clash.
    with open(os.path.join(HERE, "seeded-Python"), "ab", buffering=0) as mark:
        mark.write(b".")
        source = random.Random(f"{number} {mark.tell()}")
    own_seed = random.Random.seed

    def seed_from_source(self: Any, a: Any = None, version: int = 2) -> None:
        own_seed(self, source.getrandbits(64) if a is None else a, version)

    def uuid4() -> uuid.UUID:
        return uuid.UUID(int=source.getrandbits(128), version=4)

    uuid4.__module__, uuid4.__qualname__ = "uuid", "uuid4"  # so that it can still be pickled
    setattr(random.Random, "seed", seed_from_source)
    setattr(uuid, "uuid4", uuid4)
    os.register_at_fork(after_in_child=lambda: source.seed(os.urandom(16)))
    sys.meta_path.insert(0, NumpySeeder(source))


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
