#!/usr/bin/env bats
# The completions against the programs. tests/conformance types into real shells.

load common

SHARE=${FG_BUILD:-$ROOT/build}/share

# offered WORD...: what bash offers for the last word. Outside bats, whose traps make loops slow.
offered() {
	bash -c '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _flakeguard "$1" "${!#}"; echo "${COMPREPLY[*]}"' \
		"$SHARE/bash-completion/completions/flakeguard" "$@"
}

# missing_from TEXT: the flags of the help on standard input that TEXT lacks.
missing_from() {
	sed -nE '/^example/q; s/^  (-[^ ]*( [^ ]+)*).*/\1/p' | grep -oE -- '--[a-z0-9-]+' |
		grep -vxFf <(grep -oE -- '--[a-z0-9-]+' <<<"$1") || :
}

@test "both shells offer every flag in each program's help" {
	for source in "$ROOT"/bin/fg-*.c "$ROOT"/pipelines/fg-*.sh; do
		program=${source##*/} program=${program%.*}
		help=$("$program" --help)
		for_zsh=$(sed -n "/^$program)/,/;;\$/s/\[.*//p" "$SHARE/zsh/site-functions/_flakeguard")
		same "$program: $(missing_from "$(offered "$program" --)" <<<"$help")" "$program: "
		same "$program: $(missing_from "$for_zsh" <<<"$help")" "$program: "
	done
	same "$(missing_from '--good --days' <<<'  --good REV, --bad REV  not --this')" --bad
}

@test "a pipeline offers the settings of its stages, and not their other flags" {
	same "$(offered fg-sweep --min-c)" --min-confidence
	same "$(offered fg-sweep --only-a)" --only-artifact
	same "$(offered fg-test --max-re)" --max-reruns
	same "$(offered fg-sweep --ledg)" ""
}

@test "choices come from the help, after a space or an equals sign" {
	same "$(offered fg-lint --format '')" "text json sarif github"
	same "$(offered fg-lint --fail-on = m)" medium
	same "$(offered fg-test --formats junit,t)" "junit,trx junit,testng junit,tap"
	same "$(offered fg-rerun --runner p)" "playwright prove pytest"
	same "$(offered fg-stats --branch '')" ""
}

@test "every format that is offered is accepted" {
	for program in fg-lint fg-report fg-explain; do
		refuses 'nonesuch' "$program" --format nonesuch /dev/null
		formats=$(offered "$program" --format '')
		[ -n "$formats" ]
		for format in $formats; do
			lacks "$("$program" --format "$format" /dev/null 2>&1)" "'$format'"
		done
	done
}

@test "a verb comes first, and a command after two dashes" {
	same "$(offered fg-store --store prune pr)" prune
	same "$(offered fg-store add p)" ""
	same "$(offered fg-ask '')" "opinion cause suspect prose notes review patch"
	same "$(offered fg-test -- fg-junit)" fg-junit2tsv
	same "$(offered fg-test -- pytest --js)" ""
}

@test "a branch's name is offered as text" {
	git init -q -b main .
	git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m first
	# shellcheck disable=SC2016
	git branch 'm$(>ran)'
	# shellcheck disable=SC2016
	same "$(offered fg-bisect --good m)" 'm\$\(\>ran\) main'
	[ ! -e ran ]
}
