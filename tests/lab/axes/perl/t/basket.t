use strict;
use Shop;

Shop::day(Shop::basket_expiry()) eq Shop::day(time) or die "a basket should expire on the day it is made";
