#!/usr/bin/env bats
# A checkout's files may say how to judge, and may not send, reveal or destroy anything.

load common

setup() {
	common_setup
	mkdir -p outside shop/.flakeguard
	cd shop || return
	git init -q -b main
	{
		printf 'run\ttime\ttest\tstatus\n'
		printf '%s\t2020-06-%sT00:00:00Z\tt\t%s\n' 1 01 fail 2 10 pass 3 20 pass
	} >../history.tsv
}

commit() {
	git add -A && git -c user.name=dev -c user.email=dev@example.invalid commit -qm change
}

# in_force NAME COMMAND...
in_force() {
	"${@:2}" --print-config | sed -n "s/^$1 = //p" | sort -u
}

stored_rows() {
	fg-store files | xargs zstd -dc | grep -c $'\tt\t'
}

@test "each setting that sends, reveals or destroys is refused from a checkout, and taken from the user" {
	local own=$XDG_CONFIG_HOME/flakeguard/config name value programs program variable
	while read -r name value programs; do
		variable=FLAKEGUARD_$(tr a-z- A-Z_ <<<"$name")
		for program in $programs; do
			printf '# ours\n%s = %s\n' "$name" "$value" >ci.ini
			refuses "ci.ini:2: a checkout's file cannot set '$name'" "$program" --config ci.ini --print-config
			refuses "give --$name, set $variable, or put it in $own" "$program" --config ci.ini --print-config
			same "$(in_force "$name" "$program" "--$name=$value")" "$value"
			same "$(in_force "$name" env "$variable=$value" "$program")" "$value"
			own_settings "$name = $value"
			same "$(in_force "$name" "$program" --config ci.ini)" "$value"
			rm "$own"
		done
	done <<-'END'
		api http://127.0.0.1:1 fg-fetch fg-triage
		base main fg-act
		allow-default-branch yes fg-act
		author someone fg-act
		keep-days 400 fg-store fg-sweep
		keep-sweeps 1 fg-store
		model-provider openai fg-ask fg-review
		model-url http://127.0.0.1:1 fg-explain
		stronger-model large fg-ask
		model-cache ../outside fg-ask
		store /var/empty fg-screen fg-digest
		clone .. fg-blame
		rules ../outside/rules.ini fg-cause
		link ../outside fg-rerun
		setup make fg-bisect
		wrapper env fg-hunt
		runner ./alone fg-rerun fg-test
		libfaketime ./time.so fg-audit
	END
}

@test "a checkout may judge, name a shipped runner, keep paths inside and switch the model off" {
	own_settings 'days = 7' 'model-provider = openai'
	printf '%s\n' 'days = 30' 'runner = pytest' 'store = build/new/store' 'model-provider = none' >.flakeguard/config
	same "$(in_force days fg-sweep) $(in_force store fg-sweep) $(in_force model-provider fg-sweep)" '30 build/new/store none'
	same "$(in_force runner fg-hunt)" pytest
	fg-sweep --print-config --config /dev/null --model-provider none >.flakeguard/config
	fg-sweep ../history.tsv
}

@test "a flag wins over a variable, and that over the user's file, which is found by the XDG rules" {
	own_settings 'keep-sweeps = 2'
	same "$(FLAKEGUARD_KEEP_SWEEPS=3 in_force keep-sweeps fg-store)" 3
	same "$(FLAKEGUARD_KEEP_SWEEPS=3 in_force keep-sweeps fg-store --keep-sweeps 4)" 4
	same "$(FLAKEGUARD_AUTHOR=$'a\nb' in_force author fg-act | xargs)" 'a b'
	FLAKEGUARD_KEEP_SWEEPS=few refuses "bad value 'few' in FLAKEGUARD_KEEP_SWEEPS" fg-store files
	mkdir -p ../outside/.config/flakeguard flakeguard
	echo 'keep-sweeps = 5' >../outside/.config/flakeguard/config
	echo 'keep-sweeps = 6' >flakeguard/config
	same "$(HOME=$PWD/../outside XDG_CONFIG_HOME=. in_force keep-sweeps fg-store)" 5
	XDG_CONFIG_HOME=$PWD refuses "cannot set 'keep-sweeps'" fg-store --print-config
}

@test "a file is a checkout's by whatever way it is named" {
	echo 'keep-days = 400' | tee ci.ini ../outside/own.ini >.flakeguard/config
	same "$(in_force keep-days fg-store --config ../outside/own.ini)" 400
	ln -s ../outside/own.ini file-link
	ln -s ../outside folder-link
	ln -s ../shop/ci.ini ../outside/back
	for file in "$PWD/ci.ini" file-link folder-link/own.ini ../outside/back; do
		refuses "cannot set 'keep-days'" fg-store --config "$file" --print-config
	done
	(cd ../outside && refuses 'cannot set' fg-store --config ../shop/ci.ini --print-config)
	rm -rf .git
	refuses 'cannot set' fg-store --config ci.ini --print-config
	(cd ../outside && refuses 'cannot set' fg-store --config ../shop/.flakeguard/config --print-config)
}

@test "a path does not leave the checkout" {
	ln -s ../outside out
	ln -s ../outside/new dangling
	mkdir inner && ln -s inner in
	for path in .. ../shop2 "$BATS_TEST_TMPDIR/outside" out out/new dangling dangling/x new/../../outside .git/hooks; do
		echo "store = $path" >.flakeguard/config
		refuses 'leads out of the checkout' fg-sweep ../history.tsv
	done
	for path in in/store "$PWD/inner" ../shop/inner; do
		echo "store = $path" >.flakeguard/config
		same "$(in_force store fg-sweep)" "$path"
	done
	same "$(ls -A ../outside)" ''
}

@test "a link does not take the usual store, or a part of it, out of the checkout" {
	ln -s ../../outside .flakeguard/store
	refuses '.flakeguard/store leads out of the checkout' fg-sweep ../history.tsv
	same "$(ls -A ../outside)" ''
	fg-sweep --store .flakeguard/store ../history.tsv
	rm .flakeguard/store
	fg-sweep ../history.tsv
	rm -r .flakeguard/store/sweeps/2*
	fg-sweep # though sweeps/latest dangles
	rm -r .flakeguard/store/sweeps
	ln -s ../../../outside .flakeguard/store/sweeps
	refuses 'holds a link that does' fg-sweep
}

@test "nor does a link bring an outside file into a saved sweep, or take a hunt outside" {
	echo private >../outside/file
	mkdir .flakeguard/quarantine
	ln -s ../../../outside/file .flakeguard/quarantine/ours
	refuses '.flakeguard/quarantine leads out of the checkout' fg-sweep ../history.tsv
	rm -r .flakeguard/quarantine
	ln -s ../../outside .flakeguard/hunts
	refuses 'name its target with --out' fg-hunt --good HEAD --bad HEAD -- true
}

@test "a saved sweep replays with the user's settings, and its config can add none" {
	fg-sweep --base other --keep-days 400 --author $'it\'s "me" #1' ../history.tsv
	saved=.flakeguard/store/sweeps/latest
	"$saved/replay" act 2>/dev/null | cmp - "$saved/act.jsonl"
	same "$(in_force base "$saved/replay" act --base third)" third
	refuses "cannot set 'base'" fg-act --config "$saved/config" --print-config
	echo 'api = http://127.0.0.1:1' >>"$saved/config"
	refuses "cannot set 'api'" "$saved/replay" act
}

@test "the settings from before a change are a checkout's too" {
	echo 'runner = ./alone' >.flakeguard/config
	commit
	echo 'days = 30' >.flakeguard/config
	echo edited >code.py
	git add -A
	refuses "cannot set 'runner'" fg-review
	refuses "cannot set 'runner'" fg-screen --base main --config .flakeguard/config ../history.tsv
	fg-review --runner ./alone
}

@test "a checkout's pass-env is reported and left out" {
	echo 'pass-env = GITHUB_TOKEN' >.flakeguard/config
	run -0 fg-hunt --print-config
	contains "$output" "error: .flakeguard/config:1: a checkout's file cannot set 'pass-env'"
	lacks "$output" GITHUB_TOKEN
}

@test "a keep-days below the window is refused before anything is stored or pruned" {
	refuses 'still judged, since days = 90' fg-sweep --keep-days 89 ../history.tsv
	[ ! -e .flakeguard/store ]
	fg-sweep ../history.tsv
	own_settings 'keep-days = 5'
	refuses 'raise keep-days, or lower days' fg-sweep
	refuses 'days = 0 judges all of it' fg-sweep --days 0
	same "$(stored_rows)" 3
	fg-sweep --days 5
	same "$(stored_rows)" 1
}

@test "a program lists its settings, and says which a checkout may not give" {
	same "$(fg-store --list-settings | sed -n 1,2p)" $'TEXT store guarded\nCOUNT lock-wait any'
}
