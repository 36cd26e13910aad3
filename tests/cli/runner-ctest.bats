#!/usr/bin/env bats
# The CTest runner, against the real CTest.
load common
load runner

setup() {
	runner_setup
	needs_program cmake ctest
	export RUNNER=ctest
	# shellcheck disable=SC2016
	printf '%s\n' 'echo "$1" >>"$RAN"; echo "said $1"; exit "$2"' >note.sh
	cat >CMakeLists.txt <<-'END'
		cmake_minimum_required(VERSION 3.21)
		project(sample NONE)
		enable_testing()
		function(sample name status)
		  add_test(NAME "${name}" COMMAND sh ${CMAKE_SOURCE_DIR}/note.sh "${name}" ${status})
		endfunction()
	END
}

configure() {
	cat >>CMakeLists.txt
	cmake -B "${1:-build}" >/dev/null
}

@test "each id of a full run's report runs that test alone" {
	configure out/debug <<-'END'
		sample(a.b 0)
		sample(a.bc 1)
		sample(axb 1)
		sample("-R a::b (c)[1]{2} 'd' e|f+*?^" 0)
		sample(skipped 77)
		set_tests_properties(skipped PROPERTIES SKIP_RETURN_CODE 77)
	END
	run ! ctest --test-dir out/debug --output-junit "$PWD/full.xml"
	each_alone full.xml 5
	gives 125 gone::gone
}

@test "fixtures run too, but a failed one, a shared name or a failed build could not run" {
	mkdir sub
	echo 'sample(twice 0)' >sub/CMakeLists.txt
	configure <<-'END'
		foreach(status 0 1)
		  sample(start${status} ${status})
		  sample(use${status} 0)
		  set_tests_properties(start${status} PROPERTIES FIXTURES_SETUP f${status})
		  set_tests_properties(use${status} PROPERTIES FIXTURES_REQUIRED f${status})
		endforeach()
		sample(twice 0)
		add_subdirectory(sub)
		add_custom_target(program ALL test ! -e ${CMAKE_SOURCE_DIR}/broken)
	END
	gives 0 use0::use0
	same "$(xargs <"$RAN")" 'start0 use0'
	gives 125 use1::use1
	gives 125 twice::twice
	touch broken
	gives 125 use0::use0
	contains "$output" 'the build failed'
}

@test "a retry, by flag or by preset, makes no pass" {
	echo '{"version": 3, "configurePresets": [{"name": "p", "binaryDir": "build"}], "testPresets": [{"name": "p",
		"configurePreset": "p", "execution": {"repeat": {"mode": "until-pass", "count": 3}}}]}' >CMakePresets.json
	configure <<-'END'
		add_test(NAME second COMMAND sh -c "echo >>$RAN; test $(wc -l <$RAN) -gt 1")
	END
	gives 1 second::second --repeat until-pass:3
	same "$(grep -c '' "$RAN")" 1
	gives 1 second::second --preset p
	same "$(grep -c '' "$RAN")" 2
}

@test "it lists the tests, and runs chosen ones first" {
	configure <<<$'sample(a::b 0)\nsample(broken 1)'
	same "$(lists a::b::a::b)" 'a::b::a::b|broken::broken'
	gives_after 'gone::gone|broken::broken' 0 a::b::a::b
	same "$(earlier), $(xargs <"$RAN")" 'broken::broken, broken a::b'
}
