import time

import shop


def test_index_is_built_quickly():
    start = time.monotonic()
    shop.build_index()
    assert time.monotonic() - start < 0.05
