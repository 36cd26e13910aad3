"""Runs a test function, after any others; see "Tests in order" in flakeguard-runners(7)."""
import os
import sys


def passes(test):
    module, name = test.split("::")
    function = getattr(__import__(module), name, None) or sys.exit(125)
    try:
        function()
    except Exception as error:
        print(f"{test}: {error!r}")
        return False
    return True


def answer(variable, tests):
    with open(os.environ.get(variable, os.devnull), "w") as out:
        out.writelines(test + "\n" for test in tests)


if "FLAKEGUARD_LIST" in os.environ:
    modules = sorted(name[:-3] for name in os.listdir() if name.startswith("test_"))
    answer("FLAKEGUARD_LIST", [f"{module}::{name}" for module in modules
                               for name in vars(__import__(module)) if name.startswith("test_")])
    sys.exit()
with open(os.environ.get("FLAKEGUARD_BEFORE", os.devnull)) as lines:
    earlier = lines.read().split()
for other in earlier:
    passes(other)
answer("FLAKEGUARD_RAN", earlier)
sys.exit(not passes(sys.argv[1]))
