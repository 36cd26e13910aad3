use strict;
use Shop;

use Socket;

socket my $service, PF_INET, SOCK_STREAM, 0 or die "socket: $!";
connect $service, pack_sockaddr_in($ENV{RATES_PORT} || die("no RATES_PORT"), INADDR_LOOPBACK) or die "connect: $!";
<$service> =~ /^EUR / or die "no rate for the euro";
