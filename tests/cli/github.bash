# shellcheck shell=bash
# A fake GitHub (tests/fakes/github) for one test, after `load common`. fake.bash says how to drive it.

# shellcheck source=tests/cli/fake.bash
. "$ROOT/tests/cli/fake.bash"

fake_start() {
	fake_serve github GITHUB_TOKEN
}

# as_person LOGIN METHOD PATH [JSON]: PATH is below the repository.
as_person() {
	printf %s "${4-}" | curl -sSL --fail-with-body -X "$2" -H "Authorization: Bearer person-$1" \
		--data-binary @- "$API/repos/$REPO$3"
}

person_merges() {
	as_person maintainer PUT "/pulls/$1/merge" >/dev/null
}

person_closes() {
	as_person maintainer PATCH "/issues/$1" '{"state": "closed", "state_reason": "not_planned"}' >/dev/null
}

person_renames() {
	as_person maintainer PATCH "/issues/$1" "$(jq -n --arg title "$2" '{$title}')" >/dev/null
}

person_labels() {
	as_person maintainer POST "/issues/$1/labels" "$(jq -n --arg name "$2" '{labels: [$name]}')" >/dev/null
}
