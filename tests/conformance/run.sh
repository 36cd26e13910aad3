#!/usr/bin/env bash
# usage: run.sh BUILD [NAME]...
# Holds the fakes, our clients, our workflows and our packages against tools that other people wrote.
# The first run installs those tools under BUILD/conformance (about 2 GB), with micromamba and npm.
set -euo pipefail
cd "$(dirname "$0")/../.."

build=$(cd "$1" && pwd)
tools=$build/conformance
shift

if [ ! -d "$tools/tools" ]; then
	command -v micromamba >/dev/null || {
		echo "make conformance needs micromamba, to install node, gh and actionlint" >&2
		exit 2
	}
	micromamba create -q -y -p "$tools/tools" -c conda-forge nodejs=24 gh=2.102.0 actionlint=1.7.12
fi
PATH=$tools/node_modules/.bin:$tools/tools/bin:$PATH
# Later versions of "emulate" are an unrelated package.
[ -d "$tools/node_modules/ajv-draft-04" ] || npm install --prefix "$tools" --save-exact --ignore-scripts --no-audit --no-fund \
	@octokit/openapi@24.0.0 ajv@8.20.0 emulate@0.12.2 ajv-draft-04@1.0.0 ajv-formats@3.0.1 @microsoft/jest-sarif@1.0.0-beta.0
[ -d "$tools/node_modules/adaptivecards" ] || npm install --prefix "$tools" --save-exact --ignore-scripts --no-audit --no-fund \
	@slack/types@3.4.0 typescript@5.9.3 adaptivecards@3.0.6

files=()
for name; do
	files+=("tests/conformance/$name.bats")
done
[ $# -gt 0 ] || files=(tests/conformance tests/cli/contract-*.bats)
FG_TEST_THOROUGH=1 FG_BUILD=$build NODE_PATH=$tools/node_modules exec bats --print-output-on-failure "${files[@]}"
