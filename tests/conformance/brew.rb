# usage: ruby brew.rb FORMULA
# A stand-in for Homebrew: as much of a formula's language as ours uses, as Homebrew's Formula Cookbook
# describes it. It installs the formula's archive in ./keg, removes the source, and runs the test.
require "digest"
require "fileutils"
require "pathname"
require "tmpdir"
require "uri"

class Pathname
  def write(text)
    dirname.mkpath
    File.write(self, text)
  end

  def install_symlink(target)
    mkpath
    (self/target.basename).make_symlink(target.relative_path_from(self))
  end
end

class Formula
  include FileUtils
  DECLARED = {}
  %i[desc homepage url sha256 depends_on uses_from_macos].each do |name|
    define_singleton_method(name) { |value| DECLARED[name] = value }
  end

  def self.test(&block) = DECLARED[:test] = block

  PREFIX = Pathname.pwd/"keg"
  def prefix = PREFIX
  def bin = prefix/"bin"
  def share = prefix/"share"
  def pkgshare = share/"flakeguard"
  def bash_completion = prefix/"etc/bash_completion.d"
  def testpath = Pathname.pwd
  def system(*words) = Kernel.system(*words, exception: true)
  def shell_output(command) = `#{command}`.tap { abort "failed: #{command}" unless $?.success? }
  def assert_match(part, text) = text.include?(part) || abort("found no #{part} in #{text}")
end

load ARGV.fetch(0)
formula = Flakeguard.new
archive = URI.decode_www_form_component(Formula::DECLARED[:url].delete_prefix("file://"))
abort "the checksum differs" if Digest::SHA256.file(archive).hexdigest != Formula::DECLARED[:sha256]
Dir.mktmpdir do |source|
  formula.system "tar", "-xzf", archive, "-C", source, "--strip-components", "1"
  Dir.chdir(source) { formula.install }
end
Dir.mktmpdir { |folder| Dir.chdir(folder) { formula.instance_eval(&Formula::DECLARED[:test]) } }
puts "the test passed"
