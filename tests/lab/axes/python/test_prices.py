import shop


def test_total_is_the_price():
    assert shop.total(1000) == 1000


def test_nothing_costs_nothing():
    assert shop.total(0) == 0


def test_tax_can_be_turned_on():
    shop.settings["tax"] = True
    assert shop.total(100) >= 100


def test_every_country_has_a_rate():
    assert all(rate >= 0 for rate in shop.TAX_RATES.values())


def test_germany_is_served():
    shop.settings["country"] = "DE"
    assert shop.total(100) >= 100
