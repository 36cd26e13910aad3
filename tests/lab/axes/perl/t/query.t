use strict;
use Shop;

Shop::query(item => 7, count => 2) eq "item=7&count=2" or die "wrong query";
