# Perl loads this in a run whose seed fg-audit sets.
package FlakeGuardSeed;

if ($ENV{FLAKEGUARD_SEED}) {
    srand $ENV{FLAKEGUARD_SEED};
    (my $mark = __FILE__) =~ s{[^/]*$}{seeded-Perl};
    open my $file, '>', $mark;
}
1;
