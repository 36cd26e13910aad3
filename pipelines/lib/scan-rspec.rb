# Loaded into RSpec by fg-scan, to reorder its examples and report on them. lib/scan/hooks.h describes
# the variables that it reads and the files that it writes.
module FlakeGuardScan
  # They are taken away, so that an RSpec which an example starts is left alone.
  FOLDER = ENV.delete("FLAKEGUARD_SCAN")
  ORDER = ENV.delete("FLAKEGUARD_SCAN_ORDER").to_s
  GENERATOR = Random.new(ORDER.to_i)

  def self.order(items)
    ORDER == "reverse" ? items.reverse : items.shuffle(random: GENERATOR)
  end

  # A group that asks for an order of its own keeps it.
  def fetch(name, &fallback)
    name == :global ? FlakeGuardScan : super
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
  RSpec::Core::Ordering::Registry.prepend(FlakeGuardScan) unless FlakeGuardScan::ORDER.empty?
  RSpec.configure do |config|
    config.before(:suite) { config.force(fail_fast: false) }
    config.after(:suite) { FlakeGuardScan.report(config.reporter.examples) }
  end
end
