"""A stateful stand-in for GitLab's REST API, written from its manual and source. See tests/cli/gitlab.bash."""
