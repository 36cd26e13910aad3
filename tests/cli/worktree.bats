#!/usr/bin/env bats
# The disposable worktree, through fg-rerun.
# shellcheck disable=SC2154,SC2016 # run sets $stderr

load common
load checkout

setup() {
	checkout_setup
	mkdir src
	echo committed >src/price
	commit
}

# inside SCRIPT FLAG...: runs the script once, with its output in $OUTSIDE/seen.
inside() {
	fg-rerun -n 1 --test t "${@:2}" -- sh -ec "{ $1; } >\"\$OUTSIDE/seen\""
}

@test "it holds what is staged, or a commit, and a test that runs git changes nothing of the user's" {
	git tag -am One v1
	echo stashed >src/price && git stash -q
	echo staged >src/price && git add src && git update-index --split-index
	echo edited >src/price && touch src/untracked
	before=$(snapshot)
	cd src
	GIT_DIR=$PWD/../.git GIT_INDEX_FILE=.git/index run -0 inside 'ls; cat price; git describe --abbrev=0
		git status --short; echo x >price; git stash -q; git stash clear; git branch extra; git tag -d v1 >&2
		mkdir -p locked/in; chmod 500 locked' --staged
	same "$(xargs <"$OUTSIDE/seen")" 'price staged v1'
	run -0 inside 'cat price' --worktree v1
	same "$(<"$OUTSIDE/seen")" committed
	cd "$OUTSIDE/my shop"
	same "$(snapshot)" "$before"
	nothing_is_left
}

@test "the hook of 'git commit -a' sees what is being committed, in a shallow and sparse clone" {
	echo second >top && commit
	git clone -q --depth 1 --sparse "file://$PWD" ../clone
	cd ../clone
	mkdir -p .git/hooks
	printf '#!/bin/sh\nfg-rerun -n 1 --test t --staged -- sh -c "cat top src/price >$OUTSIDE/seen && git log"\n' >.git/hooks/pre-commit
	chmod +x .git/hooks/pre-commit
	echo third >top
	git commit -qam Third
	same "$(xargs <"$OUTSIDE/seen")" 'third committed'
}

@test "links and setup supply what is untracked, outlive the worktree, and a workspace's packages are its own" {
	mkdir -p node_modules/left
	echo lent >node_modules/left/pad
	ln -s ../src node_modules/shop
	echo staged >src/price
	git add src
	echo unsaved >src/price
	run -0 --separate-stderr inside 'cat built' --staged --link ./node_modules/ \
		--setup 'cat node_modules/left/pad node_modules/shop/price "$FLAKEGUARD_CHECKOUT/src/price" >built'
	same "$(xargs <"$OUTSIDE/seen")" 'lent staged unsaved'
	same "$(<node_modules/left/pad)" lent
	nothing_is_left
}

@test "variables, commands and Python's imports that name the checkout lead to the worktree" {
	echo 'word = "committed"' | tee src/by_path.py >src/by_link.py
	commit
	echo 'word = "unsaved"' | tee src/by_path.py src/by_link.py src/price >untracked
	mkdir ../packages
	ln -s "$PWD/src/by_link.py" ../packages/by_link.py
	export LIBRARY=/none:$PWD/src KEPT=$PWD/untracked PYTHONPATH=$PWD/src:$PWD/../packages
	run -0 inside "{ cat '$PWD/src/price' \"\${LIBRARY#*:}/price\" \"\$KEPT\"
		python3 -Bc 'import by_path, by_link; print(by_path.word, by_link.word)'; }" --worktree HEAD
	same "$(xargs <"$OUTSIDE/seen")" 'committed committed word = unsaved committed committed'
}

@test "no test is run in a worktree that could not be made" {
	refuses "'v9' names no commit" inside true --worktree v9
	refuses 'no compiler' inside true --staged --setup 'echo no compiler; exit 3'
	refuses 'git tracks it' inside true --staged --link src
	refuses 'does not exist' inside true --staged --link node_modules
	refuses 'is not inside' inside true --staged --link ../tmp
	mkdir -p cache/inner
	refuses 'inside another link' inside true --staged --link cache --link cache/inner
	[ -d cache/inner ]
	[ ! -e "$OUTSIDE/seen" ]
	nothing_is_left
}

@test "it is removed even when the program is killed outright" {
	fg-rerun --test t --staged --setup 'touch "$OUTSIDE/began"; kill -KILL $PPID' -- true 2>&1 | cat
	[ -e "$OUTSIDE/began" ]
	nothing_is_left
}
