# `make formula` fills in the address and the checksum; see flakeguard-install(7).
class Flakeguard < Formula
  desc "Tell flaky tests from real breaks, using your test reports"
  homepage "https://github.com/your-org/flakeguard"
  url "@URL@"
  sha256 "@SHA256@"

  depends_on "pkgconf" => :build
  depends_on "cjson"
  depends_on "curl"
  depends_on "inih"
  depends_on "jq"
  depends_on "libarchive"
  depends_on "libxml2"
  depends_on "openssl@3"
  depends_on "pcre2"

  uses_from_macos "git"

  def install
    # By default the Makefile asks brew for the libraries, and brew is not on a formula's PATH.
    system "make", "install", "PREFIX=#{prefix}", "PKG_CONFIG=pkg-config"
    # Homebrew keeps its own list of these files.
    rm pkgshare/"installed"
    bash_completion.install_symlink share/"bash-completion/completions/flakeguard"
  end

  test do
    (1..20).each do |run|
      failure = (run % 4 == 2) ? '<failure message="timed out"/>' : ""
      (testpath/"reports/#{run}.xml").write <<~XML
        <testsuite timestamp="2026-01-#{run + 10}T12:00:00">
          <testcase classname="shop" name="login">#{failure}</testcase>
        </testsuite>
      XML
    end
    assert_match "1 flake", shell_output("#{bin}/fg-sweep --no-env --layout '{run}.xml' reports")
  end
end
