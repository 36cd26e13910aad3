import shop


def test_label_drops_duplicates():
    assert shop.label(["New", "sale", "new"]) == "new, sale"


def test_label_of_one_tag():
    assert shop.label(["Sale"]) == "sale"
