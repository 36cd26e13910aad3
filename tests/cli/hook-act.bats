#!/usr/bin/env bats
# fg-act adds the pytest hook along with a quarantine.

load common
load gate
load github
load act-github

HOOK=.flakeguard/flakeguard_pytest.py

locally() {
	{ decided "$1" | fg-act --local --replay "${@:2}" >/dev/null; } 2>&1
}

@test "--local adds the hook once and only when asked, and the user's conftest.py still works" {
	printf 'pytest_plugins = "pytester"\r\ndef pytest_configure(config):\r\n    print("mine")' | tee conftest.py >mine
	locally 'flaky("a")' --apply
	locally 'broken("b")' --apply --pytest-hook
	contains "$(locally 'flaky("b")' --pytest-hook)" "would add the pytest hook"
	[ ! -e $HOOK ]
	locally 'flaky("test_a::test_a") | .signatures = []' --apply --pytest-hook
	cmp $HOOK "${FG_BUILD:-$ROOT/build}/share/flakeguard/hooks/flakeguard_pytest.py"
	head -c "$(($(wc -c <mine)))" conftest.py | cmp - mine
	printf 'import os\ndef test_a(pytester):\n    assert "FLAKEGUARD_RERUN" in os.environ\n' >test_a.py
	FLAKEGUARD_BASE=none PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 run -0 "$(python_with pytest)" -m pytest -q --import-mode=importlib
	contains "$output" mine
	contains "$output" "succeeded, with 1 quarantined"
	echo edited >$HOOK
	lacks "$(locally 'flaky("c")' --apply --pytest-hook)" hook
	same "$(cat $HOOK)" edited
}

@test "a conftest.py that loads its own copy or is not UTF-8 is left alone" {
	echo 'pytest_plugins = ["flakeguard_pytest"]' >conftest.py
	lacks "$(locally 'flaky("a")' --apply --pytest-hook)" hook
	printf '# caf\351\n' >conftest.py
	contains "$(locally 'flaky("b")' --apply --pytest-hook)" "is not UTF-8"
	[ ! -e $HOOK ]
	refuses "reads only .flakeguard/quarantine" fg-act --local --pytest-hook --quarantine list /dev/null
}

# file_in PULL PATH
file_in() {
	local branch
	branch=$(fake_state ".pulls[$1].head")
	as_person maintainer GET "/contents/$2?ref=$branch" | jq -j '.content // "" | gsub("\n"; "") | @base64d'
}

@test "quarantine pull requests carry the hook until one is merged" {
	fake commit '{"files": {"conftest.py": "MINE = 1\n"}}'
	decided 'flaky("a")' | on_github --pytest-hook 2>said >/dev/null
	contains "$(cat said)" "+def pytest_configure_flakeguard"
	acts 'flaky("a")' proposed --pytest-hook
	file_in 0 $HOOK | cmp - "${FG_BUILD:-$ROOT/build}/share/flakeguard/hooks/flakeguard_pytest.py"
	contains "$(file_in 0 conftest.py)" $'MINE = 1\n\n\n# FlakeGuard'
	contains "$(fake_state '.pulls[0].body')" "pytest hook"
	quiet --pytest-hook
	acts 'flaky("b")' proposed --pytest-hook
	for number in $(fake_state '.pulls[].number'); do
		person_merges "$number"
	done
	acts 'flaky("c")' proposed --pytest-hook
	lacks "$(fake_state '.pulls[2].body')" "pytest hook"
	same "$(file_in 2 conftest.py)" "$(file_in 0 conftest.py)"
	same "$(fake_state '[.pulls[].merged]')" '[true,true,false]'
}
