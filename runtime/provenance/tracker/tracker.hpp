#pragma once

#include <memory>
#include <optional>
#include <span>

#include "runtime/provenance/model/mode.hpp"
#include "runtime/provenance/tracker/catalog.hpp"
#include "runtime/provenance/tracker/cells.hpp"
#include "runtime/provenance/tracker/group.hpp"
#include "runtime/provenance/tracker/ledger.hpp"
#include "runtime/provenance/tracker/pool.hpp"
#include "runtime/provenance/tracker/tracer.hpp"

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

// Provenance for operators that are not ours. Any thread may make any call but `close`. It is made
// with std::make_shared, and lives on after `close` until its last node is freed.
//
// A call that makes handles is given zeros to fill, and leaves them zeros if it throws.
class Tracker : public std::enable_shared_from_this<Tracker> {
 public:
  Tracker(Mode mode, std::shared_ptr<GraphListener> listener, std::optional<Duration> horizon);

  Mode mode() const { return mode_; }
  Catalog& catalog() { return catalog_; }
  Ledger& ledger() { return ledger_; }
  std::size_t bytes_held() { return pool_.bytes_held(); }

  // `numbers` may be NULL.
  void input(Source& table, const Rows& rows, const std::uint64_t* numbers, std::span<Handle> made);
  void link(const Parents& parents, std::span<Handle> made);
  void step(const Source& view, const Time* times, const Rows& rows, const Parents& parents,
            std::span<Handle> made);
  // Returns the first result's number.
  std::uint64_t emit(Source& output, const Time* times, const Rows& rows, const Parents& parents,
                     std::span<Handle> made);
  void seal(std::span<Group* const> groups, std::span<Handle> made);
  // The reverse of Tracer::trace_all, for a trace whose places and types have been checked.
  void import(const Trace& trace, std::span<Handle> made);

  // Throws for a handle of another tracker.
  void check_own(std::span<const Handle> handles) const;
  // Returns how many handles have not been released.
  std::uint64_t finish();
  void close() noexcept;

 private:
  class Importer;

  // Gives the handles back if `fill` throws.
  template <class Fill>
  static void all_or_none(std::span<Handle> made, const Fill& fill) {
    try {
      fill();
    } catch (...) {
      release(made);
      std::ranges::fill(made, 0);
      throw;
    }
  }

  void claim(Source& table, Source::Origin origin) const;

  const Mode mode_;
  Catalog catalog_;
  Pool pool_{*this};
  Ledger ledger_;
};

inline Node& make_input(Pool::Writer& writer, const Source& table, std::uint64_t number,
                        const Rows& rows, std::size_t row) {
  Node& node = writer.make(sizeof(Node) + rows.bytes(row));
  node.kind = Kind::input;
  node.source = table.id;
  node.number = number;
  rows.write(row, node);
  return node;
}

}  // namespace hw::tracker
