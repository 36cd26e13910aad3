#!/usr/bin/env bats
load common

# The race and the timeout depend on the scheduler, so nothing here depends on their outcome.
@test "the demo runs the lab, and the sweep finds the regression" {
	LAB_SEED=1 LAB_RUNS=16 run -0 "$ROOT/tests/lab/demo.sh" demo
	contains "$output" Staged:
	contains "$output" test_discount_applies_once
	contains "${lines[-1]}" "$PWD/demo/report.html"
	grep -q test_discount_applies_once demo/report.html
	records=demo/.flakeguard/store/sweeps/latest/act.jsonl
	of() {
		jq -r --arg name "$1" "select(.test // \"\" | endswith(\$name)) | $2" $records
	}
	same "$(head -1 $records | jq -c '[.tests, .cells, .executions]')" '[8,3,384]'
	same "$(of test_discount_applies_once '"\(.failures) \(.verdict) \(.action)"')" '12 regression issue'
	same "$(of test_receipt_is_replaced '.by_cell[] | select(.failures > 0) | .cell')" windows
	contains "$(of test_invoices_are_exported '.signatures[0].message')" 'No space left'
	contains "$(of test_order_is_accepted '.signatures[0].message')" 'assert False'
	same "$(of test_total_adds_prices .test)" ''
}

@test "the demo keeps out of a folder that is not its own" {
	mkdir -p project/reports
	refuses 'holds other files' "$ROOT/tests/lab/demo.sh" project
	[ -d project/reports ]
}
