# shellcheck shell=bash
# A fake GitLab (tests/fakes/gitlab) for one test, after `load common`. fake.bash says how to drive it.
#
# What is GitLab's own. The fields are those of Extra and Settings in its world.py.
#	"cells": ["ubuntu-3.12"] names a job "test: [ubuntu, 3.12]"; ["1/2", "2/2"] with "sharded": true, "test 1/2"
#	"event": "pull_request" runs on refs/merge-requests/IID/head, as does any fork; "merge_group" on .../train
#	"extra": {"child": "windows-*", "allow_failure": "*", "junit_only": "*", "merged_result": true}
#	"mishaps": [{"stopped_by": "timeout"}, {"conclusion": "runner_system_failure"}, {"log": false}]
#	fake_set '{"scope": "read_api"}'		a job's token is $FAKE_JOB_TOKEN
#	fake system-notes '{"number": 1, "count": 120}'	hidden ones, which leave pages of notes short
#	fake quick-actions				those that were obeyed
# A ticket's number is its iid, and its state is "open" or "closed", as in every fake. fake_state has .pipelines too.

# shellcheck source=tests/cli/fake.bash
. "$ROOT/tests/cli/fake.bash"

fake_start() {
	fake_serve gitlab GITLAB_TOKEN
	export API=$FAKE_ORIGIN/api/v4 FAKE_JOB_TOKEN=glcbt-64_FakeTokenOfAJob0123
}

# as_person LOGIN METHOD PATH [JSON]: PATH is below the project.
as_person() {
	printf %s "${4-}" | curl -sSL --fail-with-body -X "$2" -H "PRIVATE-TOKEN: person-$1" \
		-H 'Content-Type: application/json' --data-binary @- "$FAKE_ORIGIN/api/v4/projects/700100200$3"
}

person_merges() {
	as_person maintainer PUT "/merge_requests/$1/merge" >/dev/null
}

# person_closes NUMBER [merge_requests]
person_closes() {
	as_person maintainer PUT "/${2:-issues}/$1" '{"state_event": "close"}' >/dev/null
}

person_renames() {
	as_person maintainer PUT "/issues/$1" "$(jq -n --arg title "$2" '{$title}')" >/dev/null
}

person_labels() {
	as_person maintainer PUT "/issues/$1" "$(jq -n --arg add_labels "$2" '{$add_labels}')" >/dev/null
}
