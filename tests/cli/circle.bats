#!/usr/bin/env bats
# The whole circle under real frameworks: red, quarantined, green, broken, red.

load common

commit() {
	git add -A
	git -c user.name=lab -c user.email=lab@example.invalid -c commit.gpgsign=false commit -qm "$1"
}

begin() {
	cp -R "$ROOT/tests/lab/circle/$1" project
	cd project || return
	printf '%s\n' junit.xml build/ >.gitignore
	git init -q
	commit "Sell things"
}

# ci STATUS TILL [FLAG...]: the one line of CI, whose rest is in $line.
ci() {
	LAB_TILL=$2 run "-$1" fg-test "${@:3}" "${line[@]}"
	verdict=${lines[${#lines[@]} - 1]}
}

# A month in which every fifth run was the unlucky one. The rows are real; the dates are staged.
stage_history() {
	awk -F '\t' -v OFS='\t' '
		FNR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; if (NR == 1) print; next }
		{
			for (day = 1; day <= 28; day++) {
				if ((day % 5 == 0) != (FILENAME ~ /unlucky/)) continue
				$column["run"] = day
				$column["time"] = sprintf("2026-02-%02dT12:00:00Z", day)
				$column["report"] = ""
				$column["commit"] = "c0ffee" int(day / 4)
				print
			}
		}' ../lucky.tsv ../unlucky.tsv
}

# circle FLAKE SOURCE: the test's name, and the file in which a minus is to become a plus.
circle() {
	ci 0 free --observations ../lucky.tsv

	ci 1 busy --max-reruns 0 --observations ../unlucky.tsv
	contains "$output" "$1"

	stage_history >../history.tsv
	fg-sweep --apply --local --replay ../history.tsv
	contains "$(cat .flakeguard/quarantine/*)" "$1"
	commit "Quarantine the flake"

	ci 0 busy --records ../records
	contains "$verdict" "succeeded, with 1 quarantined"
	same "$(jq -r 'select(.test).screen.result' ../records)" excused

	# It fails in the quarantined way, but now every time.
	ci 1 stuck --quarantine-reruns 1 --records ../records
	same "$(jq -c 'select(.test).screen.reruns | [.runs, .passes]' ../records)" '[1,0]'

	sed -i.old 's/stock - sold/stock + sold/' "$2"
	ci 1 free --max-reruns 0 --records ../records
	contains "$(jq -r 'select(.kind == "summary").screen.to_fix[]' ../records)" "$1"
}

@test "pytest" {
	python=$(python_with pytest)
	export PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTHONDONTWRITEBYTECODE=1 PYTEST_ADDOPTS='-p no:cacheprovider'
	export FLAKEGUARD_RUNNER_COMMAND="$python -m pytest"
	begin pytest
	line=(--runner pytest -- "$python" -m pytest --junitxml=junit.xml)
	circle test_sale_reduces_stock stock.py
}

@test "CTest" {
	begin ctest
	cmake -B build >/dev/null
	line=(--runner ctest -- ctest --test-dir build --output-junit junit.xml)
	circle sale_reduces_stock::sale_reduces_stock stock.sh
}

@test "node --test" {
	[[ $(node --version) =~ ^v(20\.[1-9][0-9]|2[1-9]|[3-9][0-9]) ]] || skip "no Node 20.10 or later"
	unset NODE_EXTRA_CA_CERTS # loading them takes longer than the tests
	begin node
	line=(--runner node -- node --test --test-reporter=junit --test-reporter-destination=junit.xml)
	circle 'test::sale reduces stock' stock.js
}
