#pragma once

#include <optional>
#include <string_view>

#include "runtime/base/error.hpp"
#include "runtime/base/words.hpp"
#include "runtime/provenance/columnar/chunk.hpp"

// A pipeline's state as words. It is saved by what it means, never as it lies in memory.
namespace hw::engine {

class Ancestry;

inline constexpr std::int64_t kCheckpointVersion = 3;

// Parents first.
std::vector<Store*> stores_by_rank(Ancestry& ancestry);

class Saver : public WordWriter {
 public:
  explicit Saver(Ancestry& ancestry) : ancestry_(ancestry) {}

  void columns(Views columns, std::size_t rows);
  void id(const std::optional<InputId>& id);

  // Every stored row that is held or pinned, once. It comes before any `refs`.
  void stored_rows();
  // The same for some stores, parents first.
  void stored_rows(std::span<Store* const> stores);
  void refs(Refs refs);
  // The members of a window's groups: `rows`, and the group that each is in.
  void members(Refs rows, Selection groups);

 private:
  void chain(const Store& store, std::uint32_t& saved);

  Ancestry& ancestry_;
};

class Loader : public WordReader {
 public:
  // `input` is aligned to a word.
  Loader(std::string_view input, Ancestry& ancestry) : WordReader(input), ancestry_(ancestry) {}

  // Expressions count on text being UTF-8, and on times being far from overflow.
  static void expect_sound(const Value& cell);

  Reason reason();
  Time time();  // also kNoTime or kEndOfTime

  Time row_time();
  std::int64_t row_number();  // counted from 0, and far from overflow
  // `size` numbers, each below `end`.
  Selection indices(std::size_t size, std::size_t end);
  std::span<const Time> times();
  std::vector<ColumnView> columns(std::span<const Type> types, std::size_t rows);
  std::optional<InputId> id(std::size_t streams);

  void stored_rows();
  void stored_rows(std::span<Store* const> stores);
  // Appends `size` references, or none with provenance off. The loader holds them until finish().
  void refs(std::size_t size, Buffer<Ref>& into, bool may_be_absent = false);
  // The same, with a hold for the caller.
  void held_refs(std::size_t size, Buffer<Ref>& into, bool may_be_absent = false);
  // Appends held members to `rows`, and gives the group of each, which is below `group_count`.
  Selection members(std::size_t group_count, Buffer<Ref>& rows);
  void finish();

  std::int64_t version = kCheckpointVersion;

 private:
  void load_chain(Store& store);
  void load_piece(Store& store, std::size_t rows, std::size_t possible_parents);

  Ancestry& ancestry_;
  Buffer<Ref> loaded_;  // by position in the checkpoint
};

}  // namespace hw::engine
