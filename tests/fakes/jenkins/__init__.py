"""A fake Jenkins with one job, for tests. tests/cli/jenkins.bash says how to drive it."""
