# Loaded into RSpec by fg-scan, to reorder, repeat and report on its examples. lib/scan/hooks.h
# describes the variables that it reads and the files that it writes.
module FlakeGuardScan
  # They are taken away, so that an RSpec which an example starts is left alone.
  FOLDER = ENV.delete("FLAKEGUARD_SCAN")
  ORDER = ENV.delete("FLAKEGUARD_SCAN_ORDER").to_s
  REPEAT = ENV.delete("FLAKEGUARD_SCAN_REPEAT").to_i
  VARIES = !ORDER.empty? || REPEAT > 1
  GENERATOR = Random.new(ORDER.to_i)

  def self.order(items)
    ORDER == "reverse" ? items.reverse : items.shuffle(random: GENERATOR)
  end

  # An example keeps its result, so each further run takes a copy with a result of its own.
  def self.runs_of(item)
    return [item] if item.is_a?(Class) || REPEAT < 2

    [item] + Array.new(REPEAT - 1) do
      metadata = item.metadata.merge(execution_result: RSpec::Core::Example::ExecutionResult.new)
      item.clone.tap { |copy| copy.instance_variable_set(:@metadata, metadata) }
    end
  end

  Repeating = Struct.new(:ordering) do
    def order(items)
      ordering.order(items).flat_map { |item| FlakeGuardScan.runs_of(item) }
    end
  end

  # A group that asks for an order of its own keeps it.
  def fetch(name, &fallback)
    name == :global ? Repeating.new(ORDER.empty? ? super : FlakeGuardScan) : super
  end

  def self.quoted(text, as = :attr)
    text.to_s.encode("UTF-8", invalid: :replace, undef: :replace).scrub.encode(xml: as)
  end

  # The id and the failure are spelt as the runner spells them.
  def self.entry(example)
    file = example.metadata[:rerun_file_path]
    body = { passed: "", pending: "<skipped/>" }.fetch(example.execution_result.status) do
      "<failure message=\"Failed\">#{quoted(example.exception&.message, :text)}</failure>"
    end
    classname = file.sub(%r{\.[^/]*\z}, "").tr("/", ".").sub(/\A\.+/, "")
    "<testcase classname=#{quoted(classname)} name=#{quoted(example.full_description)} file=#{quoted(file)}>" \
      "#{body}</testcase>\n"
  end

  def self.report(examples)
    Dir.mkdir("#{FOLDER}/reports") unless Dir.exist?("#{FOLDER}/reports")
    File.write("#{FOLDER}/reports/#{Process.pid}.xml", "<testsuite>\n#{examples.map { entry(_1) }.join}</testsuite>\n")
  end
end

if FlakeGuardScan::FOLDER
  File.write("#{FlakeGuardScan::FOLDER}/command", ["rspec", *ARGV, ""].join("\0"))
  RSpec::Core::Ordering::Registry.prepend(FlakeGuardScan) if FlakeGuardScan::VARIES
  RSpec.configure do |config|
    config.before(:suite) { config.force(fail_fast: false) }
    config.after(:suite) { FlakeGuardScan.report(config.reporter.examples) }
  end
end
