# Loaded by fg-test before anything else: writes down how RSpec ended, for lib/suite/frameworks/rspec.c.
# It requires nothing, since Bundler has yet to choose the versions of the gems.

# The Ruby programs that examples start load this file too, and must leave the evidence alone.
ENV["FLAKEGUARD_RSPEC_PROCESS"] = Process.pid.to_s if ENV["FLAKEGUARD_RSPEC_PROCESS"] == ""
path, process = ENV.values_at("FLAKEGUARD_RSPEC_EVIDENCE", "FLAKEGUARD_RSPEC_PROCESS")

# The file that last called exit. SimpleCov only repeats the status that it finds.
last_exit = ""
if process == Process.pid.to_s
  TracePoint.trace(:raise) do |point|
    last_exit = point.path if SystemExit === point.raised_exception && !point.path.end_with?("/simplecov.rb")
  end
end

at_exit do
  ending = $!
  next unless ending && process == Process.pid.to_s && defined?(RSpec::Core::Runner)

  begin
    reporter = RSpec.configuration.reporter
    floors = %i[minimum_coverage minimum_coverage_by_file maximum_coverage_drop]
    evidence = {
      failed: reporter.failed_examples.size,
      error_outside: !!RSpec.world.non_example_failure,
      other_exit: !ending.is_a?(SystemExit) || !last_exit.end_with?("rspec/core/runner.rb"),
      unfinished: reporter.examples.size < RSpec.world.example_count,
      coverage_floor: !!defined?(SimpleCov) && floors.any? { |floor| SimpleCov.send(floor) != {} }
    }
    File.write(path, "{#{evidence.map { |key, value| "\"#{key}\": #{value}" }.join(", ")}}\n")
  rescue StandardError
    # Without evidence the suite is run again, which is slower but as safe.
  end
end
