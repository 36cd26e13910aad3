#!/usr/bin/env bats
# python-gitlab accepts the fake GitLab.

load ../cli/common
load ../cli/gitlab

setup() {
	common_setup
	PYTHON=$(python_with gitlab.v4) || skip 'needs python3-gitlab'
	fake_start
}

teardown() {
	fake_stop
}

# client: runs the Python on standard input, which has `project`, and `refusal(FUNCTION)` for the error of a call.
client() {
	"$PYTHON" -c '
import gitlab, os, sys
server = gitlab.Gitlab(os.environ["API"].removesuffix("/api/v4"), private_token=os.environ["GITLAB_TOKEN"])
project = server.projects.get(os.environ["REPO"])
def refusal(call):
    try:
        call()
    except gitlab.GitlabError as error:
        return error.response_code, error.error_message
exec(sys.stdin.read())'
}

@test "it pages through pipelines with no totals, waits out a 429, and finds retried jobs and children" {
	fake_build '{"runs": 45, "cells": ["a-1", "b-1"], "rerun": "failed", "extra": {"child": "b-*"},
		"tests": {"t::x": {"runs": [-1], "cells": "b-1", "attempts": [1]}}}'
	fake fault '{"kind": "rate-limit", "match": "page=2", "seconds": 1}'
	client <<-'END'
		found = project.pipelines.list(get_all=True)
		assert len({one.id for one in found}) == 45 and found[0].id > found[1].id
		assert project.pipelines.list(iterator=True).total is None
		child = project.pipelines.get(found[0].bridges.list()[0].downstream_pipeline["id"])
		assert [job.status for job in child.jobs.list()] == ["success"]
		assert [job.status for job in child.jobs.list(include_retried=True)] == ["success", "failed"]
		assert child.test_report.get().failed_count == 0
		assert child.test_report_summary.get().total["count"] == 6
	END
	same "$(fake_requests 'map(select(.line | contains("page=2&")).status)')" '[429,200]'
}

@test "it reads a log and an archive, and would hand its token to the object store" {
	fake_build '{"runs": 1, "cells": ["a-1", "b-1"], "tests": {"t::x": {}}, "extra": {"junit_only": "b-1"}}'
	client <<-'END'
		import io, zipfile
		without, job = project.jobs.list(scope=["failed", "canceled"])
		assert b"section_start:" in job.trace() and b"<failure" in job.artifact("junit.xml")
		assert refusal(without.artifacts)[0] == 404
		assert refusal(job.artifacts)[0] == 400
		# Unlike PRIVATE-TOKEN, an Authorization header is dropped at another origin.
		bearer = gitlab.Gitlab(server.url, oauth_token=server.private_token)
		archive = bearer.projects.get(project.id).jobs.get(job.id).artifacts()
		assert zipfile.ZipFile(io.BytesIO(archive)).namelist() == ["junit.xml"]
		assert job.retry()["status"] == "pending"
	END
	contains "$(fake complaints)" 'the token was sent to blob storage'
}

@test "it commits, compares and proposes a change, and a duplicate is refused" {
	client <<-'END'
		def commit(text, **more):
		    return project.commits.create({"branch": "a/b", "start_branch": "main", "commit_message": "Add", **more,
		                                   "actions": [{"action": "create", "file_path": "d/e f", "content": text}]})
		commit("one\n")
		assert refusal(lambda: commit("two\n"))[0] == 400
		made = commit("two\n", force=True)
		assert project.branches.get("a/b").commit["id"] == made.id
		assert project.files.get("d/e f", "a/b").decode() == project.files.raw("d/e f", made.id) == b"two\n"
		assert [entry["path"] for entry in project.repository_tree("d", "a/b")] == ["d/e f"]
		assert project.repository_compare("main", "a/b")["diffs"] == made.diff()
		fields = {"source_branch": "a/b", "target_branch": "main", "title": "Draft: add"}
		request = project.mergerequests.create(fields)
		assert (request.iid, request.draft) == (1, True) and made.merge_requests()[0]["id"] == request.id
		status, message = refusal(lambda: project.mergerequests.create(fields))
		assert status == 409 and isinstance(message, list)
		project.branches.delete("a/b")
		assert project.mergerequests.get(1).state == "closed"
	END
}

@test "it keeps an issue and its notes, past pages that are short" {
	client <<-'END'
		server.auth()
		issue = project.issues.create({"title": "One", "labels": ["flaky", "ci"]})
		assert refusal(lambda: project.issues.create({"title": "x" * 256}))[0] == 400
		assert project.issues.list(labels=["flaky"], author_id=server.user.id, iids=[1, 2])[0].id == issue.id
		issue.notes.create({"body": "first"})
	END
	fake system-notes '{"number": 1, "count": 45, "pull": false}'
	client <<-'END'
		issue = project.issues.get(1)
		note, = issue.notes.list(get_all=True)
		note.body = "second\n/close"
		note.save()
		assert (note.body, project.issues.get(1).state) == ("second", "closed")
		note.delete()
		issue.state_event = "reopen"
		issue.save()
		assert [event.state for event in issue.resourcestateevents.list()] == ["closed", "reopened"]
	END
}
