#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/base/time.hpp"
#include "runtime/columns/columns.hpp"

namespace hw::engine {

// Names a stored row for as long as it lives, wherever it moves: a page, and a slot in that page.
using Ref = std::uint64_t;
using Refs = std::span<const Ref>;

inline constexpr Ref kNoRef = ~Ref{0};
inline constexpr std::size_t kPageRows = 1024;

// Rows that are about to be stored. Selections pick from them.
struct NewRows {
  Views columns;
  const Time* times = nullptr;
  const std::uint64_t* numbers = nullptr;  // of inputs; if absent they count up from first_number
  std::uint64_t first_number = 0;

  std::uint64_t number(std::size_t row) const {
    return numbers != nullptr ? numbers[row] : first_number + row;
  }
};

// The parents of several rows, end to end.
struct ParentLists {
  Buffer<Ref> refs;
  Buffer<std::size_t> ends;

  Refs of(std::size_t row) const {
    const std::size_t first = row == 0 ? 0 : ends[row - 1];
    return {refs.data() + first, ends[row] - first};
  }
  void end_row() { ends.push_back(refs.size()); }
  void clear() {
    refs.clear();
    ends.clear();
  }
};

struct Store;

// Stored rows of one store, in columns, with their counts beside them. A young segment is one
// page, in order of slot. An old one has the survivors of many pages.
struct Segment {
  enum Announcement : std::uint8_t { kUnannounced, kDue, kAnnounced };

  explicit Segment(Store& owner);

  std::size_t size() const { return holds.size(); }
  bool is_old() const { return !origins.empty(); }
  bool is_pinned(std::size_t row) const { return row < pins.size() && pins[row] != 0; }
  bool is_announced(std::size_t row) const {
    return row < announced.size() && announced[row] != kUnannounced;
  }
  std::uint64_t number(std::size_t row) const {
    return numbers.empty() ? first_number + row : numbers[row];
  }
  Refs parents_of(std::size_t row) const { return parents.ends.empty() ? Refs() : parents.of(row); }
  Time time(std::size_t row) const;
  InputId id(std::size_t row) const;

  // About the bytes that these rows need.
  std::size_t weight_of(std::size_t first_row, std::size_t count) const;

  // Adds rows with one hold each. The caller has added their parents.
  void append(const NewRows& source, Selection rows);
  // Takes rows over from another segment, with their counts.
  void adopt(const Segment& source, Selection rows);
  void clear();

  // The columns that few segments need are only as long as their last use made them.
  template <class T>
  T& at(Buffer<T>& column, std::size_t row) {
    if (row >= column.size()) [[unlikely]] {
      column.resize(size(), 0);
      account();
    }
    return column[row];
  }

  // Brings `bytes`, here and in the store, up to date.
  void account();

  Store& store;
  std::size_t place = 0;   // in store.segments
  std::uint32_t page = 0;  // if young
  Buffer<Ref> origins;     // if old: each row's reference

  Buffer<std::uint32_t> holds;  // from operators and held children: what can still contribute
  Buffer<std::uint32_t> pins;   // from results that may yet be asked why; these only keep memory
  Buffer<std::uint32_t> marks;  // for whoever is walking the graph
  Buffer<std::uint8_t> announced;

  Columns columns;
  Buffer<Time> times;             // of steps
  Buffer<std::uint64_t> numbers;  // empty while they count up from first_number
  std::uint64_t first_number = 0;
  ParentLists parents;

  std::size_t weight = 0;
  std::size_t dead_weight = 0;
  std::size_t bytes = 0;
  std::size_t mark = 0;  // as `marks`, for the whole segment
  bool awaits_sweep = false;
};

// The stored rows of one partition or operator.
struct Store {
  enum class Kind {
    input,
    step,
    link,  // has no values, and only stands for its parents
  };

  bool is_numbered() const { return kind == Kind::input || next_step_number; }

  Kind kind = Kind::link;
  const Stream* stream = nullptr;
  std::uint32_t partition = 0;
  std::size_t rank = 0;  // above that of every store with parents of its rows
  std::vector<Type> types;
  bool has_text = false;
  std::optional<std::uint64_t> next_step_number;  // if steps have numbers

  std::vector<std::unique_ptr<Segment>> segments;
  std::vector<std::unique_ptr<Segment>> spares;
  Segment* young = nullptr;  // the two that take more rows
  Segment* old = nullptr;
  std::size_t bytes = 0;

  Buffer<std::uint64_t> expired;  // numbers of announced inputs, until the feed is told
};

// Where a row is now. Good until the next release.
struct Place {
  Segment* segment;
  std::uint32_t row;
};

}  // namespace hw::engine
