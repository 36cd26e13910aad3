use strict;
use Shop;

my $path = ($ENV{TMPDIR} || "/tmp") . "/shop-export.csv";
Shop::export($path, "order,$$\n");
my $read = Shop::load($path);
unlink $path;
$read eq "order,$$\n" or die "the export differs";
