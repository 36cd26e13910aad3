import datetime

import shop


def test_delivery_is_after_the_order():
    today = datetime.date.today()
    assert shop.delivery_date(today) > today
