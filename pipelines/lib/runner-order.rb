# Loaded by the rspec runner: runs examples in the order of the ids in a file, as far as their
# groups allow. A group takes the place of its last example.
module FlakeGuardOrder
  PLACES = File.readlines(ENV.delete("FLAKEGUARD_RSPEC_ORDER"), chomp: true).each_with_index.to_h

  def self.order(items)
    items.sort_by do |item|
      examples = item.is_a?(Class) ? item.descendant_filtered_examples : [item]
      examples.map { |example| PLACES.fetch(example.id, -1) }.max || -1
    end
  end

  # Whatever order the project or a group asks for, it gets this one.
  def fetch(*)
    FlakeGuardOrder
  end
end

RSpec::Core::Ordering::Registry.prepend(FlakeGuardOrder)
