#pragma once

#include <memory>
#include <optional>
#include <span>

#include "runtime/provenance/model/mode.hpp"
#include "runtime/provenance/tracker/cells.hpp"
#include "runtime/provenance/tracker/event_sequencer.hpp"
#include "runtime/provenance/tracker/handle_group.hpp"
#include "runtime/provenance/tracker/node_pool.hpp"
#include "runtime/provenance/tracker/stream_registry.hpp"
#include "runtime/provenance/tracker/tracker_figures.hpp"

namespace hw::tracker {

// The parents of each row of a batch.
struct Parents {
  const Handle* handles = nullptr;
  const std::uint32_t* offsets = nullptr;  // without them, each row has one

  std::span<const Handle> of(std::size_t row) const {
    if (offsets == nullptr) return {handles + row, 1};
    return {handles + offsets[row], handles + offsets[row + 1]};
  }
};

// Provenance for a program's own operators. Any thread may make any call but `close`. It is made
// with std::make_shared, and lives on after `close` until its last node is freed.
//
// A call that makes handles is given zeros to fill, and leaves them zeros if it throws.
class Tracker : public std::enable_shared_from_this<Tracker> {
 public:
  Tracker(Mode mode, const std::shared_ptr<ResumableListener>& listener,
          std::optional<Duration> horizon);

  Mode mode() const { return mode_; }
  StreamRegistry& streams() { return streams_; }
  EventSequencer& events() { return events_; }
  std::size_t bytes_held() { return pool_.bytes_held(); }
  std::uint64_t rows_made(const Stream& stream) { return pool_.rows_made(stream.index); }
  const FigureSource& figures() const { return figures_; }

  // `numbers` may be NULL. Throws for a number whose input is still held.
  void input(StreamPartition& table, const CheckedRows& rows, const std::uint64_t* numbers,
             std::span<Handle> made);
  void derive_hidden(const Parents& parents, std::span<Handle> made);
  void derive(const StreamPartition& view, const Time* times, const CheckedRows& rows,
              const Parents& parents, std::span<Handle> made);
  // Returns the first result's number.
  std::uint64_t emit(StreamPartition& output, const Time* times, const CheckedRows& rows,
                     const Parents& parents, std::span<Handle> made);
  void seal(std::span<HandleGroup* const> groups, std::span<Handle> made);
  // The reverse of an Explainer's work for several handles. Positions and types have been checked.
  void import(const Explanations& exported, std::span<Handle> made);

  // No other call may run beside these two. `restore` returns the positions.
  Buffer<char> save(std::span<const Handle> handles, std::string_view positions);
  std::string restore(std::string_view checkpoint, OwnedHandles& handles);

  // Throws for a handle of another tracker.
  void check_own(std::span<const Handle> handles) const;
  // Returns how many handles have not been released.
  std::uint64_t finish();
  void close() noexcept;

 private:
  class Importer;

  // Releases the handles if `fill` throws.
  template <class Fill>
  static void all_or_none(std::span<Handle> made, const Fill& fill) {
    try {
      fill();
    } catch (...) {
      release(made);
      std::fill(made.begin(), made.end(), 0);
      throw;
    }
  }

  // False, having done nothing, if numbers are not tracked yet but one of these might repeat.
  bool try_input(StreamPartition& table, const CheckedRows& rows, const std::uint64_t* numbers,
                 std::span<Handle> made);
  void load_node(WordReader& reader, OwnedHandles& nodes);
  void claim(StreamPartition& table, StreamPartition::Origin origin) const;

  const Mode mode_;
  StreamRegistry streams_;
  NodePool pool_{*this};
  TrackerFigures figures_{*this};
  EventSequencer events_;
};

[[gnu::always_inline]] inline AncestryNode& make_input(NodePool::Allocator& allocator,
                                                       const StreamPartition& table,
                                                       std::uint64_t number,
                                                       const CheckedRows& rows, std::size_t row) {
  AncestryNode& node = allocator.make(sizeof(AncestryNode) + rows.bytes(row));
  node.kind = NodeKind::input;
  node.partition_id = table.id;
  node.number = number;
  rows.write(row, node);
  return node;
}

}  // namespace hw::tracker
