#!/bin/sh
# usage: install-dependencies.sh [--build-only | GOAL...]
# Installs what these goals of make need, and says what it runs. The default goal is test.
# With --build-only, just what it takes to build and run the programs.
set -eu

debian='build-essential pkg-config libxml2-dev libcjson-dev libarchive-dev libinih-dev libpcre2-dev libssl-dev
	libcurl4-openssl-dev
	curl jq git'
homebrew='pkgconf curl libxml2 cjson libarchive inih pcre2 openssl@3 jq git'
for_tests=
for goal in "${@:-test}"; do
	case $goal in
	--build-only | all | hunt | install | uninstall | dist | formula | clean) ;;
	demo) debian="$debian python3 python3-pytest" homebrew="$homebrew pytest" ;;
	deb) debian="$debian debhelper" ;;
	fuzz) debian="$debian clang libclang-rt-dev" for_tests=yes ;;
	# Debian has no DuckDB; the benchmark says where to get it.
	bench) debian="$debian python3-junitparser libxml2-utils time" homebrew="$homebrew duckdb gnu-time" for_tests=yes ;;
	conformance) debian="$debian debhelper lintian debootstrap clang ruby zsh bash-completion python3-gitlab" for_tests=yes ;;
	*) for_tests=yes ;;
	esac
done
if [ -n "$for_tests" ]; then
	debian="$debian zstd xz-utils zip libcmocka-dev bats python3 python3-pytest python3-pytest-xdist python3-scipy
		python3-pytest-cov python3-pytest-rerunfailures
		clang-format clang-tidy shellcheck mandoc cmark-gfm flake8 mypy cmake parallel libfaketime tzdata"
	homebrew="$homebrew zstd xz cmocka bats-core
		python pytest scipy clang-format llvm shellcheck mandoc cmark-gfm flake8 mypy cmake parallel"
	command -v npm >/dev/null || debian="$debian npm" homebrew="$homebrew node"
	# Ubuntu has no such package; without a browser, the page's test is skipped.
	command -v chromium >/dev/null || command -v google-chrome >/dev/null || ! grep -qsx ID=debian /etc/os-release ||
		debian="$debian chromium-headless-shell"
fi
set --

announce() {
	echo "setup: running: $*"
	"$@"
}

if command -v apt-get >/dev/null; then
	for package in $debian; do
		dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
			set -- "$@" "$package"
	done
	if [ $# -gt 0 ]; then
		as_root=sudo
		[ "$(id -u)" -ne 0 ] || as_root='env'
		announce "$as_root" apt-get update -qq
		announce "$as_root" env DEBIAN_FRONTEND=noninteractive \
			apt-get install -y -qq --no-install-recommends "$@"
	fi
elif command -v brew >/dev/null; then
	for package in $homebrew; do
		brew list "$package" >/dev/null 2>&1 || set -- "$@" "$package"
	done
	[ $# -eq 0 ] || announce brew install "$@"
else
	echo "setup: found neither apt-get nor brew; install your system's equivalents of: $debian" >&2
	exit 2
fi
# The copy of the list comes last, so that an install that was cut short is made again.
tools=build/page-tools
if [ -n "$for_tests" ] && ! cmp -s tests/page/package.json $tools/installed; then
	mkdir -p $tools
	cp tests/page/package.json $tools
	announce npm install --prefix $tools --no-package-lock --no-audit --no-fund --ignore-scripts
	cp tests/page/package.json $tools/installed
fi
echo "setup: every dependency is installed"
