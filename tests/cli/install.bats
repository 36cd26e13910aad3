#!/usr/bin/env bats
# make install, uninstall and setup, from the build under test. tests/conformance has the packages.

load common
load install

# install_few PREFIX FILE...: as make install does, but faster.
install_few() {
	PREFIX=$1 "$ROOT/pipelines/packaging/install.sh" install "$BUILT" "${@:2}"
}

# packages_for GOAL...: what make setup would have apt install on a bare system.
packages_for() {
	mkdir -p bare
	printf '#!/bin/sh\nexit 1\n' >bare/dpkg-query
	printf '#!/bin/sh\n' | tee bare/apt-get bare/npm >bare/sudo
	chmod +x bare/*
	# Not in the real source, where setup would note that the page's tools are installed.
	rm -rf build
	ln -sf "$ROOT"/{Makefile,pipelines,tests} .
	# shellcheck disable=SC2046 # a goal each
	PATH=$PWD/bare:$PATH make -s $(printf -- '-o %s ' none "$@") setup "$@" | grep ' install '
}

@test "a staged install sweeps through links as Homebrew makes them, and uninstall leaves nothing" {
	staged="$PWD/it's staged/opt/flake guard"
	(umask 077 && make_built install DESTDIR="$PWD/it's staged" PREFIX='/opt/flake guard')
	same "$(find "$staged" ! -type l ! -perm -444)" ""
	same "$(cd "$staged/share/man" && find . -type f | sed 's,.*/,,' | sort)" "$(cd "$ROOT/man" && printf '%s\n' *.[157] | sort)"
	[ -f "$staged/share/bash-completion/completions/fg-sweep" ]
	[ -f "$staged/share/zsh/site-functions/_flakeguard" ]

	mkdir linked
	ln -s "../it's staged/opt/flake guard/bin/"{fg-sweep,fg-rerun} linked
	sweeps_with "$PWD/linked"
	echo '@test "adds" { true; }' >sum.bats
	run -0 linked/fg-rerun --runner bats --runs 1 --test sum.bats::adds
	contains "$output" '"passes":1'

	make_built uninstall DESTDIR="$PWD/it's staged" PREFIX='/opt/flake guard'
	same "$(ls -A "$staged")" ""
}

@test "an upgrade drops what is no longer shipped, and uninstall spares what was not installed" {
	mkdir -p prefix/share/man
	install_few "$PWD/prefix" bin/fg-sweep bin/fg-test share/man/man1/fg-test.1
	touch prefix/bin/fg-mine prefix/share/flakeguard/notes
	install_few "$PWD/prefix" bin/fg-sweep
	[ ! -e prefix/bin/fg-test ]
	rm prefix/share/flakeguard/notes
	make_built uninstall PREFIX="$PWD/prefix"
	same "$(cd prefix && find . | sort | xargs)" ". ./bin ./bin/fg-mine ./share ./share/man"
}

@test "a tilde that the shell left in PREFIX is the home folder" {
	# shellcheck disable=SC2088
	HOME=$PWD run -0 install_few '~/.local' bin/fg-sweep
	[ -x .local/bin/fg-sweep ]
	contains "$output" "add $PWD/.local/bin to your PATH"
	refuses 'spell the folder out' install_few '~someone/.local' bin/fg-sweep
}

@test "install needs a place to write, and uninstall a list that stays inside the prefix" {
	touch file
	refuses 'choose another PREFIX' install_few "$PWD/file/prefix" bin/fg-sweep
	refuses 'give the PREFIX and DESTDIR' make_built uninstall PREFIX="$PWD/prefix"
	install_few "$PWD/prefix" bin/fg-sweep
	echo ../file >>prefix/share/flakeguard/installed
	refuses 'names a path outside' make_built uninstall PREFIX="$PWD/prefix"
	[ -e file ]
}

@test "install refuses a folder that it may not write to" {
	as_user=(env)
	[ "$(id -u)" -ne 0 ] || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	chmod 755 .
	mkdir -m 555 prefix
	PREFIX=prefix refuses 'cannot write to prefix' "${as_user[@]}" sh -s install build <"$ROOT/pipelines/packaging/install.sh"
}

@test "setup brings the test and lint tools only for the goals that use them" {
	contains "$(packages_for)" shellcheck
	contains "$(packages_for demo lint)" shellcheck
	for_install=$(packages_for install)
	contains "$for_install" libxml2-dev
	lacks "$for_install" shellcheck
	contains "$(packages_for fuzz)" libclang-rt-dev
	contains "$(packages_for bench)" python3-junitparser
	same "$(packages_for demo hunt)" "$for_install python3 python3-pytest"
}

@test "a goal that starts another make shares the jobs of the first" {
	run -0 make -n -j2 -C "$ROOT" MAKE=: demo
	contains "$output" ': -s  all'
	run -0 make -n -C "$ROOT" MAKE=: JOBS=7 demo
	contains "$output" ': -s -j7 all'
}

@test "dist needs a clone, and deb a maintainer" {
	refuses 'made from a clone' "$ROOT/pipelines/packaging/dist.sh" flakeguard.tar.gz
	ln -s "$(type -P true)" dh
	refuses 'needs a maintainer' env -u DEBFULLNAME -u DEBEMAIL PATH="$PWD:$PATH" GIT_CONFIG_GLOBAL=/dev/null \
		GIT_CONFIG_NOSYSTEM=1 "$ROOT/pipelines/packaging/deb.sh" build 1 1
}
