#!/bin/sh
# The shares add up to the bill, and no two differ by more than a cent.
# shellcheck source=/dev/null
. ./split.sh

dice=2026 cases=200
while [ $((cases -= 1)) -ge 0 ]; do
	dice=$((dice * 48271 % 2147483647))
	bill=$((dice % 10000)) party=$((1 + dice / 10000 % 9))
	echo "bill $bill $party"
	split_bill "$bill" "$party"
done | awk -v name="$0" '
	function fail(law) { print "FAIL " name ": " bill " cents among " party ": " law; failed = 1; exit }
	function judge() {
		if (paid != bill) fail("they paid " paid)
		if (most - least > 1) fail("one pays " most " and another " least)
	}
	$1 == "bill" { if (NR > 1) judge(); bill = least = $2; party = $3; paid = most = 0; next }
	{ paid += $1; if ($1 > most) most = $1; if ($1 < least) least = $1 }
	END { if (!failed) judge(); exit failed }'
