#!/usr/bin/env bats
# The installed completions, tried by pressing Tab in real shells.

load ../cli/common
load ../cli/install

setup_file() {
	make_built install PREFIX="$BATS_FILE_TMPDIR/prefix"
}

setup() {
	common_setup
	share=$BATS_FILE_TMPDIR/prefix/share
	mkdir reports
	touch 'my runs.tsv' readme
	git init -q -b mainline .
	git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m first
}

# completes SHELL SETUP: each line, after a Tab, becomes what follows its bar.
completes() {
	local cases typed
	cases=$(
		cat <<-'END'
			fg-sweep --lay|fg-sweep --layout
			fg-sweep --min-conf|fg-sweep --min-confidence
			fg-report --format mark|fg-report --format markdown
			fg-lint --format=sa|fg-lint --format=sarif
			fg-lint --staged --fail-on cr|fg-lint --staged --fail-on critical
			fg-junit2tsv --formats junit,nu|fg-junit2tsv --formats junit,nunit
			fg-rerun -n 3 --runner pyt|fg-rerun -n 3 --runner pytest
			fg-rerun --runner ./rep|fg-rerun --runner ./reports
			fg-stats my|fg-stats my\ runs.tsv
			fg-stats --manifest=my|fg-stats --manifest=my\ runs.tsv
			fg-stats --days my|fg-stats --days my
			fg-sweep --store re|fg-sweep --store reports
			fg-hunt --good mainl|fg-hunt --good mainline
			fg-store --dry-run pru|fg-store --dry-run prune
			fg-store add my|fg-store add my\ runs.tsv
			fg-test -- fg-junit|fg-test -- fg-junit2tsv
			fg-test -- cat my|fg-test -- cat my\ runs.tsv
		END
	)
	mapfile -t typed < <(cut -d'|' -f1 <<<"$cases")
	# The shells differ in the mark that they leave for what comes next.
	diff <(cut -d'|' -f2 <<<"$cases") <(timeout 300 python3 "$BATS_TEST_DIRNAME/type_keys.py" "$1" "$2" "${typed[@]}" | sed 's|[=,/]$||')
}

@test "bash completes with the script alone" {
	completes bash ". '$share/bash-completion/completions/flakeguard'"
}

@test "bash-completion loads the script by a program's name" {
	[ -e /usr/share/bash-completion/bash_completion ] || skip "bash-completion is not installed"
	completes bash "XDG_DATA_HOME='$share'; . /usr/share/bash-completion/bash_completion"
}

@test "zsh completes" {
	command -v zsh >/dev/null || skip "zsh is not installed"
	completes zsh "fpath=('$share/zsh/site-functions' \$fpath); autoload -U compinit; compinit -uD"
}

@test "zsh accepts every program's flags" {
	command -v zsh >/dev/null || skip "zsh is not installed"
	mapfile -t typed < <(cd "$share/../bin" && printf '%s --vers\n' *)
	diff <(printf '%sion\n' "${typed[@]}") <(timeout 300 python3 "$BATS_TEST_DIRNAME/type_keys.py" zsh \
		"fpath=('$share/zsh/site-functions' \$fpath); autoload -U compinit; compinit -uD" "${typed[@]}")
}
