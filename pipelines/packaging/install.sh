#!/bin/sh
# usage: install.sh install BUILD FILE...
#        install.sh uninstall
# Copies the files from BUILD to the same places under $DESTDIR$PREFIX, or removes them again.
# A list of what was put there stays with it, so that any later version can remove exactly that.
set -eu
umask 022
unset CDPATH

die() {
	echo "$verb: $*" >&2
	exit 2
}

verb=$1
# After PREFIX=, zsh and sh leave a tilde as it is.
case $PREFIX in
\~ | \~/*) PREFIX=$HOME${PREFIX#?} ;;
\~*) die "cannot expand $PREFIX; spell the folder out" ;;
esac
root=${DESTDIR-}$PREFIX
list=share/flakeguard/installed

# Folders end in a slash and come before what they hold. One that others have begun to use stays.
remove_listed() {
	! grep -qE '^/|(^|/)\.\.(/|$)' "$root/$list" || die "$root/$list names a path outside $root; mend or remove it"
	listed=$(LC_ALL=C sort -r "$root/$list")
	printf '%s\n' "$listed" | grep -v -e '/$' -e "^$list\$" | tr '\n' '\0' | (cd "$root/" && xargs -0 rm -f --)
	rm "$root/$list"
	for folder in $(printf '%s\n' "$listed" | grep '/$'); do
		rmdir "$root/$folder" 2>/dev/null || kept="$kept $folder"
	done
}

# Notes each path before it is made, so that an install that fails halfway can be undone too.
note() {
	printf '%s\n' "$@" >>"$root/$list"
}

# make_folder PATH: with its parents, adding those that are new to $made.
make_folder() {
	[ ! -d "$root/$1" ] || return 0
	case $1 in */*) make_folder "${1%/*}" ;; esac
	mkdir "$root/$1"
	made="$made $1/"
}

install_files() {
	build=$1
	shift
	mkdir -p "$root/" || die "choose another PREFIX, or run this as root"
	for folder in bin share; do
		[ -d "$root/$folder" ] || folder=.
		[ -w "$root/$folder" ] || die "cannot write to $root; choose another PREFIX, or run this as root"
	done
	[ ! -e "$root/$list" ] || remove_listed
	made=$kept
	make_folder "${list%/*}"
	note "$list" "$@"
	for file; do
		make_folder "${file%/*}"
		# shellcheck disable=SC2086 # our own names, which have no spaces
		[ -z "$made" ] || note $made
		made=
		if [ -L "$build/$file" ]; then
			ln -sf "$(readlink "$build/$file")" "$root/$file"
		elif [ -x "$build/$file" ]; then
			install -m 755 -- "$build/$file" "$root/$file"
		else
			install -m 644 -- "$build/$file" "$root/$file"
		fi
	done
	echo "install: FlakeGuard is in $root"
	case ${DESTDIR:+staged}:$PATH: in
	staged* | *:"${PREFIX%/}"/bin:*) ;;
	*) echo "install: add ${PREFIX%/}/bin to your PATH" ;;
	esac
}

set -f
kept=
shift
if [ "$verb" = install ]; then
	install_files "$@"
else
	[ -e "$root/$list" ] || die "found no $root/$list; give the PREFIX and DESTDIR that make install was given"
	remove_listed
	echo "uninstall: FlakeGuard is gone from $root"
fi
