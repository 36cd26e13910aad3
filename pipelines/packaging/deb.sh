#!/bin/sh
# usage: deb.sh BUILD VERSION JOBS
# Builds the Debian package from a copy of the source, and leaves it in BUILD.
set -eu

die() {
	echo "deb: $*" >&2
	exit 2
}

command -v dh >/dev/null || die "debhelper is not installed; on Debian or Ubuntu, run make setup deb"
# The project names no maintainer, so a package's is whoever builds it.
if ! name=${DEBFULLNAME:-$(git config user.name)} || ! email=${DEBEMAIL:-$(git config user.email)}; then
	die "a package needs a maintainer; set git's user.name and user.email, or DEBFULLNAME and DEBEMAIL"
fi
# In an archive, each file has the time of the commit.
if [ -e .git ]; then changed=$(git log -1 --format=%ct); else changed=$(date -r Makefile +%s); fi

source=$1/deb/flakeguard-$2
rm -rf "$1/deb"
mkdir -p "$source"
cp -R Makefile README.md bin lib man pipelines pipelines/packaging/debian "$source"
{ echo "Maintainer: $name <$email>" && cat pipelines/packaging/debian/control; } >"$source/debian/control"
cat >"$source/debian/changelog" <<END
flakeguard ($2) unstable; urgency=medium

  * Build version $2 from its source.

 -- $name <$email>  $(date -uR -d "@${SOURCE_DATE_EPOCH:-$changed}")
END

# The flags and variables of the make that runs this are not meant for the package's.
(cd "$source" && env -u MAKEFLAGS -u MAKELEVEL -u BUILD -u DESTDIR dpkg-buildpackage --build=binary --no-sign --jobs="$3")
cp "$1"/deb/flakeguard_"$2"_*.deb "$1"
echo "deb: wrote $1/flakeguard_$2_$(dpkg --print-architecture).deb"
