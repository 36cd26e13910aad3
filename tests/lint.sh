#!/usr/bin/env bash
# The linters for everything that is not C: shell, the manual, Python and the page.
set -euo pipefail
cd "$(dirname "$0")/.."

echo shellcheck
find .ci pipelines tests -type f \( -name '*.sh' -o -name '*.bash' -o -name '*.bats' -o -name run -o -name pre-commit -o -path 'pipelines/runners/*' \) \
	-print0 | xargs -0 -n 12 -P "$(getconf _NPROCESSORS_ONLN)" shellcheck -x
# At the style level mandoc also wants each page that ours refer to installed.
echo mandoc -T lint
mandoc -T lint -W warning man/*.[157]
echo flake8
flake8 lib pipelines tests
echo mypy
# Python wants the same name for both start-up modules, so mypy must see them apart.
mypy --strict --cache-dir build/mypy-worktree lib/worktree/sitecustomize.py
find lib pipelines tests/bench tests/fakes tests/frameworks/matrix -name '*.py' ! -path 'lib/worktree/*' \
	-exec mypy --strict --cache-dir build/mypy {} +
PATH=$PWD/build/page-tools/node_modules/.bin:$PATH
echo biome
biome check --error-on-warnings
mkdir -p build/page-joined
cat lib/render/page/*.js >build/page-joined/page.mjs
echo '{}' >build/page-joined/biome.json
(cd build/page-joined && biome lint --error-on-warnings --only=correctness/noUnusedVariables page.mjs)
echo tsc
tsc -p tests/page
