# shellcheck shell=bash
# A fake Jenkins (tests/fakes/jenkins) for one test, after `load common`. fake.bash says how to drive it.
#
# What is Jenkins's own. The fields are those of Settings and Extra in its world.py.
#	fake_set '{"kind": "matrix", "prefix": "/jenkins"}'	the default is a multibranch pipeline, with a stage for each cell
#	"rerun": "failed" is a new build of the same commit, with only the cells that failed
#	"event": "pull_request", or any fork, is built as PR-NUMBER
#	"extra": {"report": false, "red": "SUCCESS", "checkouts": ["shared-library", "shop"]}
#	fake discard '{"keep": 5}'; fake recreate

# shellcheck source=tests/cli/fake.bash
. "$ROOT/tests/cli/fake.bash"

fake_start() {
	fake_serve jenkins JENKINS_TOKEN
	export JENKINS_USER=flakeguard
}
