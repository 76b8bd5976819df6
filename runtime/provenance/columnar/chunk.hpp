#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/base/time.hpp"
#include "runtime/columns/columns.hpp"
#include "runtime/provenance/columnar/membership.hpp"
#include "runtime/provenance/columnar/row_counts.hpp"
#include "runtime/provenance/model/live_set.hpp"

namespace hw::engine {

// Keeps the cells of a batch alive, if the program has handed them over.
using BatchOwner = std::shared_ptr<const void>;

// Rows that are about to be stored. Selections pick from them.
struct NewRows {
  Views columns;
  const Time* times = nullptr;
  RowNumbers numbers{};
  const BatchOwner* owner = nullptr;
};

struct Store;

// Up to kPageRows stored rows of one store, as columns. Their cells never change. A young chunk is
// one page, in order of slot. An old one has the survivors of several young ones.
struct Chunk {
  explicit Chunk(Store& home);

  std::size_t size() const { return holds.size(); }
  bool is_old() const { return !origins.empty(); }
  bool is_alive(std::size_t row) const { return holds[row] != 0 || pins[row] != 0; }
  Views columns() const { return views_; }
  bool is_adopted() const { return owner_ != nullptr; }
  bool has_consecutive_numbers() const { return numbers_.empty(); }
  RowNumbers numbers() const {
    return {numbers_.empty() ? nullptr : numbers_.data(), first_number_};
  }
  Time time(std::size_t row) const;
  InputId id(std::size_t row) const;
  // About the bytes that these rows need.
  std::size_t weight_of(std::size_t first_row, std::size_t count) const;

  // Each gives its rows one hold. The caller has added their parents.
  void append(const NewRows& source, Selection rows);
  void adopt(const NewRows& inputs, std::size_t count);  // into an empty chunk, without a copy
  // Takes rows over from a chunk that is being emptied, with their counts.
  void append_survivors(const Chunk& source, Selection rows);
  void clear();

  // For whoever is walking the graph. It holds whatever the last walk left there.
  std::uint32_t& mark_of(std::size_t row) {
    if (row >= marks_.size()) [[unlikely]] {
      marks_.resize(size(), 0);
      account();
    }
    return marks_[row];
  }

  // Brings `bytes`, here and in the store, up to date.
  void account();

  Store& store;
  std::size_t position = 0;  // in store.chunks
  std::uint32_t page = 0;    // if young
  Buffer<Ref> origins;       // if old: each row's reference

  RowCounts holds;  // from operators and held children: what can still contribute
  RowCounts pins;   // from results that may yet be asked why; these only keep memory

  // A row's parents are either listed, and counted one by one, or they are the members of its group
  // in `membership`, which keeps all of its rows together.
  Lists<Ref> parents;
  Membership* membership = nullptr;
  Buffer<std::uint32_t> groups;

  Buffer<Time> times;  // of steps

  Time earliest = kNoTime;  // no held input is earlier; a worker of a cluster finds this out
  std::size_t weight = 0;
  std::size_t dead_weight = 0;
  std::size_t bytes = 0;
  std::size_t mark = 0;  // as `mark_of`, for the whole chunk
  bool awaits_sweep = false;

  bool is_cited = false;
  std::array<std::uint64_t, kPageRows / 64> cited{};  // see Citations

 private:
  void append_numbers(RowNumbers numbers, Selection rows);
  void finish_append(std::size_t first_row);

  std::uint64_t first_number_ = 0;
  Buffer<std::uint64_t> numbers_;  // empty while they count up from first_number_
  std::vector<ColumnView> views_;  // of `copied_`, or of what `owner_` keeps
  Columns copied_;
  BatchOwner owner_;
  Buffer<std::uint32_t> marks_;
};

// The stored rows of one partition or operator.
struct Store {
  enum class Kind {
    input,
    step,
    link,  // has no cells, is not shown, and only stands for its parents
  };

  bool is_numbered() const { return kind == Kind::input || next_step_number; }
  // Each operator has two ranks. The lower is for inputs, or for links between its rows and their
  // parents.
  std::size_t node() const { return rank / 2; }
  bool is_helper() const { return rank % 2 == 0; }

  Kind kind = Kind::link;
  const Stream* stream = nullptr;
  std::uint32_t partition = 0;
  std::size_t rank = 0;  // above that of every other store with parents of its rows
  // Links whose parents may be earlier links of the same store. Their numbers give that order.
  bool is_chain = false;
  std::vector<Type> types;
  bool has_text = false;
  std::optional<std::uint64_t> next_step_number;  // if steps or links have numbers

  std::vector<std::unique_ptr<Chunk>> chunks;
  std::vector<std::unique_ptr<Chunk>> spares;
  Chunk* young = nullptr;  // the two that take more rows
  Chunk* old = nullptr;
  std::size_t bytes = 0;

  LiveSet* announced = nullptr;       // the feed's, in which an input expires with its last hold
  std::uint64_t greatest_number = 0;  // that was ever stored
  std::unique_ptr<LiveSet> held_numbers;  // made when a number comes that is not above that
  std::uint32_t mark = 0;                 // as a chunk's
};

// Where a row is now. Good until the next release.
struct RowLocation {
  Chunk* chunk;
  std::uint32_t row;
};

}  // namespace hw::engine
