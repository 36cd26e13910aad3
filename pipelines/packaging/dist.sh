#!/bin/sh
# usage: dist.sh ARCHIVE.tar.gz
# Packs the last commit. The archive's bytes depend on nothing else: no clock, umask or user.
set -eu

if [ ! -e .git ]; then
	echo "dist: an archive is made from a clone, and this is none" >&2
	exit 2
fi
[ -z "$(git status --porcelain)" ] || echo "dist: warning: what is not committed is left out" >&2
mkdir -p "$(dirname "$1")"
git -c tar.umask=022 -c core.autocrlf=false -c core.attributesFile=/dev/null \
	archive --format=tar --prefix="$(basename "$1" .tar.gz)/" -o "${1%.gz}" HEAD
gzip -9nf "${1%.gz}"
echo "dist: wrote $1"
