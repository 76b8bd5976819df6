// Provenance for your own operators.

#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "headwater/base.hpp"
#include "headwater/checkpoint.hpp"
#include "headwater/feed.hpp"
#include "headwater/options.hpp"
#include "headwater/rows.hpp"

namespace headwater {

using Source = headwater_source;

// The ancestry of one of your values. Copies share it, and may be on any thread.
class Handle {
 public:
  Handle() = default;
  explicit Handle(headwater_handle owned) : handle_(owned) {}
  Handle(const Handle& other) noexcept : handle_(other.handle_) {
    headwater_handle_retain(handle_);
  }
  Handle(Handle&& other) noexcept : handle_(other.detach()) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Handle() {
    if (handle_ != 0) headwater_handle_release(handle_);
  }

  explicit operator bool() const { return handle_ != 0; }
  headwater_handle get() const { return handle_; }
  // Makes it yours to release.
  [[nodiscard]] headwater_handle detach() noexcept { return std::exchange(handle_, 0); }

 private:
  headwater_handle handle_ = 0;
};

namespace detail {

// An argument that is a braced list or any contiguous range, of a class that wraps just a `Plain`.
template <class Wrapper, class Plain>
class Array {
  static_assert(sizeof(Wrapper) == sizeof(Plain) && std::is_standard_layout_v<Wrapper>);

 public:
  Array() = default;
  Array(std::initializer_list<Wrapper> list) : all_(list) {}
  template <std::convertible_to<std::span<const Wrapper>> Range>
  Array(const Range& range) : all_(range) {}

  const Plain* data() const { return reinterpret_cast<const Plain*>(all_.data()); }
  std::size_t size() const { return all_.size(); }

 private:
  std::span<const Wrapper> all_;
};

}  // namespace detail

using Values = detail::Array<Value, headwater_value>;
using Handles = detail::Array<Handle, headwater_handle>;

// The handles of an open window, pane or session.
class Group {
 public:
  Group() {
    headwater_group* made = nullptr;
    check(headwater_group_new(&made));
    handle_.reset(made);
  }

  void collect(Handle handle) { check(headwater_group_collect(get(), handle.detach())); }
  // Leaves `other` empty.
  void merge(Group& other) { check(headwater_group_merge(get(), other.get())); }

  headwater_group* get() const { return handle_.get(); }

 private:
  detail::Owned<headwater_group, headwater_group_free> handle_;
};

struct Field {
  std::string_view name;
  headwater_type type;
  std::uint32_t digits = 0;  // of a DECIMAL(p, s): HEADWATER_DIGITS(p, s)
};

// Any thread may use it at any time.
class Tracker {
 public:
  explicit Tracker(const Options& options = {}, Feed* feed = nullptr) {
    headwater_tracker* made = nullptr;
    check(headwater_tracker_open(options.get(), feed ? feed->get() : nullptr, &made));
    handle_.reset(made);
  }

  // `event_time` names a column, or is empty for a lookup table.
  Source table(std::string_view name, const std::vector<Field>& columns,
               std::string_view event_time, std::uint32_t partition = 0) {
    return declare(name, HEADWATER_TABLE, columns, event_time, partition);
  }
  Source view(std::string_view name, const std::vector<Field>& columns) {
    return declare(name, HEADWATER_VIEW, columns, {}, 0);
  }
  Source output(std::string_view name, const std::vector<Field>& columns) {
    return declare(name, HEADWATER_OUTPUT, columns, {}, 0);
  }

  Handle input(Source table, Values row, std::optional<std::uint64_t> number = {}) {
    headwater_handle made = 0;
    check(headwater_tracker_input(get(), table, number ? &*number : nullptr, row.data(), row.size(),
                                  &made));
    return Handle(made);
  }
  std::vector<Handle> input_batch(Source table, const headwater_batch& batch) {
    std::vector<Handle> made(batch.row_count);
    check(headwater_tracker_input_batch(get(), table, &batch, to_fill(made)));
    return made;
  }

  // Records no step.
  Handle derive(Handles parents) { return derive(HEADWATER_NO_STEP, kNoTime, {}, parents); }
  Handle derive(Source view, Time time, Values row, Handles parents) {
    headwater_handle made = 0;
    check(headwater_tracker_derive(get(), view, time.time_since_epoch().count(), row.data(),
                                   row.size(), parents.data(), parents.size(), &made));
    return Handle(made);
  }
  // Leaves the group empty.
  Handle seal(Group& group) {
    headwater_handle made = 0;
    check(headwater_tracker_seal(get(), group.get(), &made));
    return Handle(made);
  }

  struct Result {
    std::uint64_t number;
    Handle handle;
  };
  Result emit(Source output, Time time, Values row, Handles parents) {
    std::uint64_t number = 0;
    headwater_handle made = 0;
    check(headwater_tracker_emit(get(), output, time.time_since_epoch().count(), row.data(),
                                 row.size(), parents.data(), parents.size(), &number, &made));
    return {number, Handle(made)};
  }
  Explanation why(const Handle& handle) {
    headwater_explanation* made = nullptr;
    check(headwater_tracker_why(get(), handle.get(), &made));
    return Explanation(made);
  }

  void advance(Time watermark) {
    check(headwater_tracker_advance(get(), watermark.time_since_epoch().count()));
  }
  // Returns how many handles are still held.
  std::uint64_t finish() {
    std::uint64_t leaked = 0;
    check(headwater_tracker_finish(get(), &leaked));
    return leaked;
  }

  std::string export_ancestry(Handles handles) {
    headwater_ancestry* made = nullptr;
    check(headwater_tracker_export(get(), handles.data(), handles.size(), &made));
    const detail::Owned<headwater_ancestry, headwater_ancestry_free> owned(made);
    return std::string(headwater::view(owned->bytes));
  }
  std::vector<Handle> import_ancestry(std::string_view bytes, std::size_t count) {
    std::vector<Handle> made(count);
    check(headwater_tracker_import(get(), text(bytes), count, to_fill(made)));
    return made;
  }

  Checkpoint save(Handles handles, std::string_view positions = {}) {
    headwater_checkpoint* made = nullptr;
    check(headwater_tracker_save(get(), handles.data(), handles.size(), text(positions), &made));
    return Checkpoint(made);
  }
  struct Restored {
    std::vector<Handle> handles;
    std::string_view positions;  // borrowed from the tracker
  };
  Restored restore(std::string_view checkpoint) {
    const headwater_handle* handles = nullptr;
    std::size_t count = 0;
    headwater_text positions{};
    check(headwater_tracker_restore(get(), text(checkpoint), &handles, &count, &positions));
    return {std::vector<Handle>(handles, handles + count), headwater::view(positions)};
  }
  void missing(Source source, Time from = kNoTime, Time to = kNoTime) {
    check(headwater_tracker_missing(get(), source, from.time_since_epoch().count(),
                                    to.time_since_epoch().count()));
  }

  // Of the whole if `stream` is empty.
  std::int64_t stat(std::string_view stream, headwater_stat stat) const {
    std::int64_t value = 0;
    check(headwater_tracker_stat(get(), text(stream), stat, &value));
    return value;
  }

  headwater_tracker* get() const { return handle_.get(); }

 private:
  static headwater_handle* to_fill(std::vector<Handle>& handles) {
    return reinterpret_cast<headwater_handle*>(handles.data());
  }

  Source declare(std::string_view name, headwater_stream_kind kind,
                 const std::vector<Field>& columns, std::string_view event_time,
                 std::uint32_t partition) {
    std::vector<headwater_field> fields;
    fields.reserve(columns.size());
    for (const Field& column : columns)
      fields.push_back({text(column.name), column.type, column.digits});
    headwater_stream stream{text(name), fields.data(), fields.size(), kind, -1};
    if (!event_time.empty()) {
      stream.time_column = static_cast<std::int32_t>(Stream(stream).index_of(event_time));
    }
    Source source = 0;
    check(headwater_tracker_declare(get(), &stream, partition, &source));
    return source;
  }

  detail::Owned<headwater_tracker, headwater_tracker_free> handle_;
};

}  // namespace headwater
