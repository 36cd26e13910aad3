#!/usr/bin/env bats
# fg-ask patch: what a model is shown, and what its edits can reach.

load common

commit() {
	git add -A
	git -c user.name=Lab -c user.email=lab@example.com commit -qm "$1"
}

# The culprit touches each sort of file, and a later commit renames one.
setup_file() {
	git init -q "$BATS_FILE_TMPDIR/repo"
	cd "$BATS_FILE_TMPDIR/repo" || return
	seq 30000 >long.txt
	echo kept | tee gone.txt unseen.txt check.sh >.env
	commit first
	printf 'a\r\nb\r\ncaf\351\r\n' >'dos file.txt'
	printf 'twice\ntwice\npassword = "hunter2-hunter2"\nlast' >old.txt
	printf 'x\0y' >image.bin
	ln -s unseen.txt link.txt
	seq 30000 | sed 's/^20000$/changed/' >long.txt
	rm gone.txt
	commit culprit
	jq -nc --arg commit "$(git rev-parse HEAD)" \
		'{kind: "bisect", result: "culprit", $commit, output: "at /tmp/x/check.sh:3, see .env and not-unseen.txt"}' >../hunt
	git mv old.txt new.txt
	commit rename
}

setup() {
	common_setup
	cd "$BATS_FILE_TMPDIR/repo" || return
	PATCH=$BATS_TEST_TMPDIR/patch
}

# propose PATH FIND REPLACE...: sets $record.
propose() {
	jq -nc '$ARGS.positional as $words | {explanation: "Why.",
		edits: [range(0; $words | length; 3) | $words[.:] | {path: .[0], find: .[1], replace: .[2]}]}' \
		--args "$@" >../answers
	record=$(fg-ask patch --mock-answers ../answers --save-patch "$PATCH" ../hunt)
}

@test "the model sees the touched and the named text files, bounded and without secrets" {
	shown=$(fg-ask patch --show ../hunt | jq -r '.messages[1].content')
	same "$(jq -c '[.files[] | [.path, .missing // .partial]]' <<<"$shown")" \
		'[["dos file.txt",null],["gone.txt",true],["long.txt",true],["new.txt",null],["check.sh",null]]'
	same "$(jq -c '.files[2].text | [length <= 40000, contains("19999\nchanged\n")]' <<<"$shown")" '[true,true]'
	contains "$shown" '[redacted]'
	lacks "$shown" hunter2
}

@test "edits become a patch that git applies byte for byte, whatever the user's settings" {
	export GIT_CONFIG_COUNT=3 GIT_CONFIG_KEY_0=diff.context GIT_CONFIG_VALUE_0=0 \
		GIT_CONFIG_KEY_1=color.ui GIT_CONFIG_VALUE_1=always GIT_CONFIG_KEY_2=core.autocrlf GIT_CONFIG_VALUE_2=true
	propose 'dos file.txt' $'a\nb\n' $'c\nd\n' new.txt last end new.txt end $'end\n' gone.txt '' $'back\n'
	unset GIT_CONFIG_COUNT
	lacks "$record" hunter2
	same "$(git status --porcelain)" ""
	git clone -q . "$BATS_TEST_TMPDIR/copy"
	cd "$BATS_TEST_TMPDIR/copy"
	git apply "$PATCH"
	printf 'c\r\nd\r\ncaf\351\r\ntwice\ntwice\npassword = "hunter2-hunter2"\nend\nback\n' |
		cmp - <(cat 'dos file.txt' new.txt gone.txt)
}

@test "an edit of a file that was not shown gives no patch" {
	propose check.sh kept changed unseen.txt kept changed
	same "$(jq -r '.diff // .problem' <<<"$record")" "edit 2, of 'unseen.txt', names a file that was not shown"
	[ ! -e "$PATCH" ]
}

@test "it needs a culprit, a commit and a model" {
	refuses "names no culprit" fg-ask patch --mock <<<'{"kind":"bisect","result":"undecided"}'
	refuses "'--all' names no commit" fg-ask patch --mock <<<'{"kind":"bisect","result":"culprit","commit":"--all"}'
	refuses "no model is configured" fg-ask patch ../hunt
	refuses "PROVIDER ID [URL]" fg-ask patch --mock --stronger-model 'a b c d' ../hunt - <<<'{"kind":"patch"}'
}
