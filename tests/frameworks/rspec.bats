#!/usr/bin/env bats
# The RSpec runner, against RSpec and the reports of rspec_junit_formatter.
load ../cli/common
load ../cli/runner

setup() {
	runner_setup
	needs_program rspec
	export RUNNER=rspec
	mkdir -p 'spec/v1.2 x'
	echo '--require helper' >.rspec
	echo 'RSpec.configure { |c| c.before { |e| File.write(ENV["RAN"], e.id + 10.chr, mode: "a") } }' >spec/helper.rb
}

@test "each id of a full run's report runs that example alone" {
	cat >spec/a_spec.rb <<-'END'
		module Shop; class Cart; end; end
		RSpec.shared_examples("a list") { it("is shared") {} }
		RSpec.describe Shop::Cart do
		  it("adds") {}
		  it("adds more") { raise "too <few>" }
		  ["[a] (b) .* \\ $x", "\"q\" 'r'", "two\nlines é"].each_with_index { |name, i| it(name) { expect(i).to be_even } }
		  it("is pending") { pending; raise }
		  it_behaves_like "a list"
		  describe("#size") { it { expect(1).to eq 1 } }
		end
		RSpec.describe("-e") { it("leads") {} }
	END
	echo 'RSpec.describe("Shop::Cart") { it("adds") { raise } }' >'spec/v1.2 x/a_spec.rb'
	run -1 rspec --format RspecJunitFormatter --out full.xml
	each_alone full.xml 10
	gives 1 'spec.a_spec::Shop::Cart adds more'
	contains "$(column_of message "$FLAKEGUARD_REPORT")" 'too <few>'
}

@test "an example without a name is found among its neighbours" {
	printf 'RSpec.describe(3) do\n it { is_expected.to eq 4 }\n it { is_expected.to be_odd }\nend\n' >spec/a_spec.rb
	gives 1 'spec.a_spec::3 is expected to eq 4'
	gives 0 'spec.a_spec::3 is expected to be odd'
	gives 125 'spec.a_spec::3 is expected to eq 3'
}

@test "no match, a shared name, an early exit and an error outside examples could not run" {
	echo 'RSpec.describe("A") { 2.times { it("twice") {} }; it("once") {}; it("leaves") { exit 0 } }' >spec/a_spec.rb
	gives 125 'spec.a_spec::A twice'
	gives 125 'spec.a_spec::A onc'
	gives 125 'spec.a_spec::A leaves'
	gives 125 'spec.b_spec::A once'
	gives 125 'spec.a_spec::A once' --dry-run
	echo 'RSpec.configure { |c| c.after(:suite) { raise } }' >>spec/a_spec.rb
	gives 125 'spec.a_spec::A once'
	echo 'nonsense' >>spec/a_spec.rb
	gives 125 'spec.a_spec::A once'
	contains "$output" 'cannot be loaded'
}

@test "retries are off, and the suite's own report is left alone" {
	ruby -e 'require "rspec/core"; require "rspec/retry"' || skip "rspec-retry is not installed"
	echo 'require "rspec/retry"' >>spec/helper.rb
	echo '--format RspecJunitFormatter --out full.xml' >>.rspec
	echo 'RSpec.describe("A") { it("b", retry: 3) { raise } }' >spec/a_spec.rb
	SPEC_OPTS='-f json -o full.xml' gives 1 'spec.a_spec::A b'
	same "$(cat "$RAN")" './spec/a_spec.rb[1:1]'
	[ ! -e full.xml ]
}

@test "a project with a Gemfile runs under Bundler" {
	needs_program bundle
	echo 'gem "rspec"' >Gemfile
	echo 'RSpec.describe("A") { it("b") { raise unless ENV["BUNDLE_GEMFILE"] } }' >spec/a_spec.rb
	gives 0 'spec.a_spec::A b'
}

@test "it lists the examples that can come first, and runs chosen ones in order" {
	printf -- '--order rand\n--fail-fast\n' >>.rspec
	cat >spec/a_spec.rb <<-'END'
		RSpec.describe("A") do
		  it("victim") { raise "dirty" if $dirty }
		  it("broken") { raise }
		  describe("within") { it("is later") {} }
		end
	END
	cat >spec/b_spec.rb <<-'END'
		RSpec.describe("B") { it("dirties") { $dirty = true }; it("cleans") { $dirty = false } }
	END
	local victim='spec.a_spec::A victim' broken='spec.a_spec::A broken' dirties='spec.b_spec::B dirties' cleans='spec.b_spec::B cleans'
	same "$(lists "$victim" --order defined)" "$victim|$broken|$dirties|$cleans"
	gives_after "$dirties|$cleans|$broken" 0 "$victim"
	same "$(earlier)" "$dirties|$cleans|$broken"
	gives_after "$cleans|$dirties" 1 "$victim"
	contains "$(column_of message "$FLAKEGUARD_REPORT")" dirty
	gives_after '' 0 "$victim"
	same "$(earlier)" ''
}
