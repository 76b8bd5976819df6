// A tracker's checkpoint. docs/journal.md lists its parts.

#include <unordered_map>

#include "runtime/provenance/tracker/tracker.hpp"

namespace hw::tracker {
namespace {

constexpr CheckpointHeader kHeader{"HWTRACKR", 1};

void save_cells(const std::vector<Value>& row, WordWriter& writer) {
  for (const Value& cell : row) {
    writer(cell.type != Type::null);
    if (has_offsets(cell.type)) {
      writer.bytes(cell.bytes);
    } else if (cell.type == Type::real) {
      writer(cell.real);
    } else if (cell.type != Type::null) {
      writer(cell.integer);
    }
  }
}

void load_cells(const Stream& stream, WordReader& reader, std::vector<Value>& row) {
  row.clear();
  for (const Field& column : stream.columns) {
    Value& cell = row.emplace_back();
    if (reader.count(1) == 0) continue;
    cell.type = column.type;
    if (has_offsets(cell.type)) {
      cell.bytes = reader.bytes();
    } else if (cell.type == Type::real) {
      reader(cell.real);
    } else {
      reader(cell.integer);
    }
  }
}

// Lists nodes with parents before their children. Each is known by its position, counted from 1.
class NodeOrder {
 public:
  void add(std::span<const Handle> roots) {
    for (const Handle root : roots) {
      for (visit(root); !path_.empty();) {
        auto& [handle, next] = path_.back();
        const std::span<const Handle> parents = node_of(handle).parents();
        if (next < parents.size()) {
          visit(parents[next++]);
          continue;
        }
        nodes_.push_back(handle);
        positions_[handle] = nodes_.size();
        path_.pop_back();
      }
    }
  }

  std::span<const Handle> nodes() const { return nodes_; }
  void save(std::span<const Handle> handles, WordWriter& writer) const {
    writer(handles.size());
    for (const Handle handle : handles) writer(positions_.at(handle));
  }

 private:
  void visit(Handle handle) {
    if (!positions_.contains(handle)) path_.emplace_back(handle, 0);
  }

  std::unordered_map<Handle, std::size_t> positions_{{0, 0}};
  std::vector<Handle> nodes_;
  std::vector<std::pair<Handle, std::size_t>> path_;  // with how many parents have been visited
};

// The reverse of NodeOrder::save. `nodes` starts with zero, and keeps the references.
std::vector<Handle> load_handles(const OwnedHandles& nodes, WordReader& reader) {
  std::vector<Handle> handles(reader.entries());
  for (Handle& handle : handles) handle = nodes[reader.count(nodes.size() - 1)];
  return handles;
}

}  // namespace

Buffer<char> Tracker::save(std::span<const Handle> handles, std::string_view positions) {
  check_own(handles);
  WordWriter writer;
  kHeader.begin(writer);
  writer(mode_);
  writer.bytes(positions);
  OwnedHandles kept;
  events_.save(pool_, writer, kept);
  streams_.save(writer);

  NodeOrder order;
  order.add(handles);
  order.add(kept);
  writer(order.nodes().size());
  std::vector<Value> row;
  for (const Handle handle : order.nodes()) {
    const AncestryNode& node = node_of(handle);
    writer(node.kind);
    order.save(node.parents(), writer);
    if (node.kind == NodeKind::hidden) continue;
    writer(node.partition_id, node.number);
    writer(node.is_input() ? node.announced.load() : node.step_time());
    read_cells(node, *streams_.partition_of(node).stream, row);
    save_cells(row, writer);
  }
  order.save(handles, writer);
  order.save(kept, writer);
  writer(NodePool::Allocator(pool_).tracks_numbers());
  return CheckpointHeader::finish(writer);
}

std::string Tracker::restore(std::string_view checkpoint, OwnedHandles& handles) {
  events_.check_open();
  if (streams_.stream(0) != nullptr) {
    fail(Code::out_of_order, "restore the tracker before you declare a stream");
  }
  WordReader reader(checkpoint);
  kHeader.read(checkpoint, reader);
  expect_mode(static_cast<Mode>(reader.count(static_cast<std::size_t>(Mode::forward))), mode_);
  std::string positions(reader.bytes());
  events_.load(reader);

  // From here on a failure leaves half a tracker, which must take no more calls.
  try {
    streams_.load(reader);
    OwnedHandles nodes;
    const std::size_t count = reader.entries();
    nodes.reserve(count + 1);
    nodes.push_back(0);
    while (nodes.size() <= count) load_node(reader, nodes);
    const std::vector<Handle> given = load_handles(nodes, reader);
    handles.reserve(given.size());
    for (const Handle handle : given) {
      retain(handle);
      handles.push_back(handle);
    }
    events_.keep_restored(load_handles(nodes, reader));
    if (reader.count(1) != 0) pool_.track_numbers();
    WordReader::expect(reader.is_at_end());
  } catch (...) {
    events_.close();
    throw;
  }
  return positions;
}

void Tracker::load_node(WordReader& reader, OwnedHandles& nodes) {
  const auto kind = static_cast<NodeKind>(reader.count(static_cast<std::size_t>(NodeKind::step)));
  const std::vector<Handle> parents = load_handles(nodes, reader);
  const std::uint32_t offsets[] = {0, static_cast<std::uint32_t>(parents.size())};
  Handle& made = nodes.emplace_back();
  if (kind == NodeKind::hidden) return derive_hidden({parents.data(), offsets}, {&made, 1});

  const StreamPartition& stream = streams_.find_saved(reader);
  WordReader::expect((stream.stream->kind == StreamKind::table) == (kind != NodeKind::step));
  const auto number = static_cast<std::uint64_t>(reader.word());
  const std::int64_t time_or_announced = reader.word();
  std::vector<Value> row;
  load_cells(*stream.stream, reader, row);
  const CheckedRows cells(*stream.stream, row);
  if (kind == NodeKind::step) {
    derive(stream, &time_or_announced, cells, {parents.data(), offsets}, {&made, 1});
    WordReader::expect(made != 0);
    node_of(made).number = number;
    return;
  }
  const auto make = [&] {
    NodePool::Allocator allocator(pool_);
    AncestryNode& node = make_input(allocator, stream, number, cells, 0);
    node.kind = kind;
    node.announced = time_or_announced != 0;
    return handle_of(node);
  };
  made =
      kind == NodeKind::input
          ? make()
          : events_.find_or_import({stream.stream->index, stream.partition, number}, kNoTime, make);
}

}  // namespace hw::tracker
