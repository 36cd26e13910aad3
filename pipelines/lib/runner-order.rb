# Loaded by the rspec runner: runs examples in the order of the ids in a file, as far as their
# groups allow. A group takes the place of its last example. The last id is the one to repeat.
module FlakeGuardOrder
  PLACES = File.readlines(ENV.delete("FLAKEGUARD_RSPEC_ORDER"), chomp: true).each_with_index.to_h
  REPEAT = ENV.delete("FLAKEGUARD_RSPEC_REPEAT").to_i

  # An example keeps its result, so each further run takes a copy with a result of its own.
  def self.runs_of(item)
    return [item] if item.is_a?(Class) || PLACES[item.id] != PLACES.values.max

    [item] + Array.new(REPEAT - 1) do
      metadata = item.metadata.merge(execution_result: RSpec::Core::Example::ExecutionResult.new)
      item.clone.tap { |copy| copy.instance_variable_set(:@metadata, metadata) }
    end
  end

  def self.order(items)
    sorted = items.sort_by do |item|
      examples = item.is_a?(Class) ? item.descendant_filtered_examples : [item]
      examples.map { |example| PLACES.fetch(example.id, -1) }.max || -1
    end
    sorted.flat_map { |item| runs_of(item) }
  end

  # Whatever order the project or a group asks for, it gets this one.
  def fetch(*)
    FlakeGuardOrder
  end
end

RSpec::Core::Ordering::Registry.prepend(FlakeGuardOrder)
