#!/usr/bin/env bats
# python-jenkins accepts the fake Jenkins.

load ../cli/common
load ../cli/jenkins

setup() {
	common_setup
	PYTHON=$(python_with jenkins.plugins) || skip 'needs python3-jenkins'
	fake_start
}

teardown() {
	fake_stop
}

# client: runs the Python on standard input, which has `server`, and `refusal(FUNCTION)` for the error of a call.
client() {
	"$PYTHON" -c '
import jenkins, os, sys
server = jenkins.Jenkins(os.environ["API"], username="maintainer", password="person")
def refusal(call):
    try:
        call()
    except jenkins.JenkinsException as error:
        return str(error)
exec(sys.stdin.read())'
}

@test "folders, branches, builds, test reports and logs" {
	fake_set '{"prefix": "/jenkins", "private": false}' # it asks for the version without a token
	fake_build '{"runs": 103, "ago_hours": 2, "passing": 1, "tests": {"t::a": {"runs": [-1]}}}'
	fake_build '{"runs": 1, "branch": "fix/a"}'
	client <<'END'
main = "acme/shop/main"
assert server.get_version().startswith("2.")
assert [job["fullname"] for job in server.get_all_jobs()] == ["acme", "acme/shop", "acme/shop/fix%2Fa", main]
assert server.job_exists("acme/shop/fix%2Fa") and not server.job_exists("acme/shoe")
assert len(server.get_job_info(main)["builds"]) == 100 and "allBuilds" not in server.get_job_info(main)
assert [server.get_build_info(main, number)["result"] for number in (102, 103)] == ["SUCCESS", "UNSTABLE"]
report = server.get_build_test_report(main, 103)
assert (report["failCount"], report["suites"][0]["cases"][0]["status"]) == (1, "FAILED")
assert server.get_build_console_output(main, 103).endswith("Finished: UNSTABLE\n")
assert "does not exist" in refusal(lambda: server.get_build_info(main, 104))
stranger = jenkins.Jenkins(os.environ["API"], username="maintainer", password="wrong")
assert "401" in refusal(lambda: stranger.get_job_info(main))
END
}

# Only outside a folder can it ask for all builds.
@test "a matrix job's runs, and builds past 100" {
	fake_set '{"kind": "matrix", "name": "shop"}'
	fake_build '{"runs": 100, "ago_hours": 2}'
	fake_build '{"runs": 1, "cells": ["jdk=17", "jdk=21"], "rerun": "failed", "tests": {"t::a": {"cells": "jdk=21"}}}'
	client <<'END'
assert [run["number"] for run in server.get_build_info("shop", 102)["runs"]] == [101, 102]
assert len(server.get_job_info("shop", fetch_all_builds=True)["builds"]) == 102
END
}
