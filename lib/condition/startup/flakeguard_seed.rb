# Ruby loads this in a run whose seed fg-audit sets.
if ENV["FLAKEGUARD_SEED"]
  srand(ENV["FLAKEGUARD_SEED"].to_i)
  File.write(File.join(__dir__, "seeded-Ruby"), "")
end
