"""What the fakes of all CI services share: one project, its history, faults and a server. See tests/cli/fake.bash."""
