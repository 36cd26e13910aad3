#!/usr/bin/env bats
# Each way of installing, from the last commit, built in full. The fresh Debian roots need root and apt's mirror.

load ../cli/common
load ../cli/install

SOURCE=flakeguard-$(sed -n 's/^VERSION = //p' "$ROOT/Makefile")
JOBS=$(getconf _NPROCESSORS_ONLN)

setup_file() {
	make -s -C "$ROOT" BUILD="$BATS_FILE_TMPDIR" formula
}

needs() {
	local tool
	for tool; do
		command -v "$tool" >/dev/null || skip "$tool is not installed; run make setup conformance"
	done
}

# unpack FOLDER
unpack() {
	mkdir "$1"
	tar -xzf "$BATS_FILE_TMPDIR/$SOURCE.tar.gz" -C "$1" --strip-components 1
}

# A minimal Debian in root/, of the release that the Dockerfile names.
fresh_root() {
	local release kept
	needs debootstrap
	[ "$(id -u)" -eq 0 ] || skip "a fresh Debian root can only be made by root"
	release=$(sed -n 's/^FROM debian:\([a-z]*\).*/\1/p' "$ROOT/pipelines/packaging/Dockerfile")
	kept=$FG_BUILD/conformance/$release
	[ -d "$kept" ] || { debootstrap --variant=minbase "$release" "$kept.new" >/dev/null && mv "$kept.new" "$kept"; }
	cp -a "$kept" root
	# As in any container; Python keeps its locks there.
	chmod 1777 root/dev/shm
}

# in_root COMMAND: as $user in $folder, with $path. Its /proc is mounted only while it runs.
in_root() {
	unshare --mount --pid --fork --mount-proc=root/proc chroot --userspec="${user:-root}" root \
		/usr/bin/env -i -C "${folder:-/}" HOME="${folder:-/root}" PATH="${path:-/usr/sbin:/usr/bin:/sbin:/bin}" \
		/bin/sh -c "$1" </dev/null
}

# copy_in CONTEXT '[--chown=USER] SOURCE FOLDER/'
copy_in() {
	local owner=root words=$2 from to
	[[ $words != --chown=* ]] || owner=${words%% *} owner=${owner#*=} words=${words#* }
	from=$1/${words% *} to=${words#* }
	[ ! -d "$from" ] || from=$from/.
	[[ $to == /* ]] || to=$folder/$to
	mkdir -p "root$to" && cp -R "$from" "root$to" && user=root in_root "chown -R $owner $to"
}

# follow_dockerfile CONTEXT: does in root/ what each line says, and then runs the image's command.
follow_dockerfile() {
	local instruction rest user=root folder=/ path=/usr/sbin:/usr/bin:/sbin:/bin
	while read -r instruction rest; do
		case $instruction in
		'' | '#' | FROM) ;;
		RUN) in_root "$rest" ;;
		USER) user=$rest ;;
		WORKDIR) folder=$rest ;;
		ENV) [[ $rest == PATH=*:\$PATH ]] && rest=${rest#PATH=} && path=${rest%\$PATH}$path ;;
		COPY) copy_in "$1" "$rest" ;;
		CMD) in_root "$(jq -r @sh <<<"$rest")" ;;
		*) echo "cannot follow $instruction" && false ;;
		esac || return
	done <"$1/pipelines/packaging/Dockerfile"
}

@test "another clone, at another time and with other settings, packs the same bytes" {
	(umask 077 && git clone -q "$ROOT" clone)
	git -C clone config tar.umask 0
	git -C clone config core.autocrlf true
	touch clone/untracked
	TZ=Asia/Tokyo run -0 make -s -C clone dist
	contains "$output" 'what is not committed is left out'
	cmp "clone/build/$SOURCE.tar.gz" "$BATS_FILE_TMPDIR/$SOURCE.tar.gz"
}

@test "the archive builds with gcc and no warning, installs, and sweeps with its source gone" {
	unpack 'the source'
	run -0 make -s -j"$JOBS" -C 'the source' CC=gcc CFLAGS='-O2 -g -Werror'
	same "$output" ""
	make -s -C 'the source' install PREFIX="$PWD/the prefix"
	rm -r 'the source'
	mv 'the prefix' moved
	sweeps_with "$PWD/moved/bin"
	unpack again
	make -s -C again uninstall PREFIX="$PWD/moved"
	same "$(ls -A moved)" ""
}

@test "the formula builds with clang and no warning, and passes its test, under a stand-in for brew" {
	needs ruby clang
	ruby -wc "$BATS_FILE_TMPDIR/flakeguard.rb"
	CC=clang CFLAGS='-O2 -Werror' MAKEFLAGS="-s -j$JOBS" \
		run -0 ruby "$BATS_TEST_DIRNAME/brew.rb" "$BATS_FILE_TMPDIR/flakeguard.rb"
	lacks "$output" warning
	contains "$output" 'the test passed'
	[ -f keg/etc/bash_completion.d/flakeguard ]
	sweeps_with "$PWD/keg/bin"
}

@test "the Debian package passes lintian, sweeps in a fresh root with only its dependencies, and is purged" {
	needs dh lintian
	unpack source
	DEBFULLNAME=$(git -C "$ROOT" log -1 --format=%cn) DEBEMAIL=$(git -C "$ROOT" log -1 --format=%ce) \
		run -0 make -s -C source deb
	lacks "$output" warning:
	run -0 lintian --fail-on error,warning --display-info --show-overrides source/build/deb/*.changes
	same "$(grep -E '^[EWIO]:' <<<"$output")" ""

	fresh_root
	cp source/build/flakeguard_*.deb root/tmp
	(cd root/tmp && write_reports)
	in_root 'apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends /tmp/*.deb'
	contains "$(user=nobody folder=/tmp in_root "fg-sweep --layout '{run}.xml' reports")" '1 flake'
	# shellcheck disable=SC2016
	in_root 'for program in /usr/bin/fg-*; do "$program" --version || exit; done'
	[ -f root/usr/share/zsh/vendor-completions/_flakeguard ]
	in_root 'dpkg --purge flakeguard'
	same "$(find root/usr -name '*flakeguard*' -o -name 'fg-*')" ""
}

@test "the Dockerfile's steps run the demo and the hunt in a fresh root, with no test or lint tools" {
	fresh_root
	unpack source
	run -0 follow_dockerfile source
	contains "$output" 'test_shop::test_discount_applies_once'
	contains "$output" 'found/fix.patch'
	lacks "$output" jobserver
	run ! in_root 'command -v bats || command -v shellcheck || command -v clang-tidy || command -v chromium'
}
