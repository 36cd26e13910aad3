#!/usr/bin/env bats
# The whole of the matrix. To watch its table grow, run `python3 -m matrix` in this folder.
load ../cli/common

@test "no false green and no false red, on each framework that is installed" {
	PYTHONPATH=$ROOT/tests/frameworks python3 -B -m matrix >&3
}
