# A small shop, with the mistakes that make its tests flaky.
package Shop;
use strict;

sub query { my %fields = @_; join "&", map { "$_=$fields{$_}" } keys %fields }

sub day { my @parts = localtime shift; sprintf "%d-%02d-%02d", $parts[5] + 1900, $parts[4] + 1, $parts[3] }

sub basket_expiry { time + 30 * 60 }

sub save { my ($path, $text) = @_; open my $out, ">", $path or die "$path: $!"; print $out $text }

sub load { open my $in, "<", shift or return ""; local $/; <$in> }

sub currency { load("currency.conf") || "USD" }

sub choose_currency { save("currency.conf", shift) }

# The pause stands for a slow disk.
sub export { save(@_); select undef, undef, undef, 0.05 }

1;
