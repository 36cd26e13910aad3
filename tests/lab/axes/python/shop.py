"""A small shop, with the mistakes that make its tests flaky."""
import time

settings = {"tax": False, "country": "US"}
TAX_RATES = {"US": 0, "DE": 19}


def total(cents):
    return cents + cents * TAX_RATES[settings["country"]] // 100 * settings["tax"]


def label(tags):
    return ", ".join({tag.lower() for tag in tags})


def delivery_date(ordered):
    return ordered.replace(day=ordered.day + 1)


def build_index():
    """Takes 20 ms of a processor's time, however fast that is."""
    start = time.thread_time()
    while time.thread_time() - start < 0.02:
        pass
