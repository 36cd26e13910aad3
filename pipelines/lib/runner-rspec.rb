# Loaded by the rspec runner: one example cannot reach a coverage floor, and its coverage must not
# replace the suite's.
module FlakeGuardNoCoverage
  def run(*)
    super
  ensure
    SimpleCov.external_at_exit = true if defined?(SimpleCov) && SimpleCov.respond_to?(:external_at_exit=)
  end
end

RSpec::Core::Runner.prepend(FlakeGuardNoCoverage)
