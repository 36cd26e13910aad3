use strict;
use Shop;

Shop::query(item => 7) eq "item=7" or die "wrong query";
