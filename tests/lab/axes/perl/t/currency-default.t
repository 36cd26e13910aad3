use strict;
use Shop;

Shop::currency() eq "USD" or die "the default currency is wrong";
