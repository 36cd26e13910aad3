use strict;
use Shop;

Shop::choose_currency("EUR");
Shop::currency() eq "EUR" or die "the currency did not change";
