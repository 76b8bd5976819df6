#include "bindings/connectors/sort/sorted_input.hpp"

#include <algorithm>
#include <cstring>
#include <headwater/rows.hpp>
#include <utility>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/sort/sorter.hpp"
#include "runtime/base/words.hpp"

namespace hw::connectors {
namespace {

constexpr std::size_t kRowsPerRead = 1024;
constexpr std::size_t kBytesPerBatch = 1 << 20;
constexpr std::uint64_t kDigestFactor = 0x9E3779B97F4A7C15;

template <class Plain>
void put(std::string& record, Plain value) {
  record.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class Plain>
Plain take(std::string_view& record) {
  Plain value;
  std::memcpy(&value, &record.front(), sizeof value);
  record.remove_prefix(sizeof value);
  return value;
}

class SortedInput final : public Input {
 public:
  SortedInput(std::unique_ptr<Input> input, const Table& table, std::size_t memory)
      : input_(std::move(input)),
        is_topic_(input_->can_replay() && input_->file() == nullptr),
        column_count_(table.columns.size()),
        time_column_(table.time_column),
        unsorted_(table, kRowsPerRead),
        sorter_(memory) {}

  State read(RowBatch& batch) override {
    if (!gathered_) return gather(batch);
    for (std::size_t bytes = 0; batch.room() > 0 && bytes < kBytesPerBatch; ++rows_given_) {
      const auto record = sorter_.next();
      if (!record) break;
      if (is_topic_) digest_ = digest_ * kDigestFactor + checksum(*record);
      if (rows_given_ + 1 == old_rows_) check_old_rows();
      if (rows_given_ < old_rows_) continue;
      bytes += record->size();
      unpack(*record, batch);
    }
    if (is_topic_ && rows_given_ < old_rows_) fail_as_changed();
    return batch.empty() ? State::ended : State::busy;
  }

  int descriptor() const override { return gathered_ ? -1 : input_->descriptor(); }
  const std::string& name() const override { return input_->name(); }
  std::string kind() const override { return input_->kind() + " with --sort"; }

  // Gathering counts as the first half.
  Progress progress() const override {
    const auto [done, total] = input_->progress();
    const double given = rows_given_ == 0 ? 0 : static_cast<double>(rows_given_) / rows_gathered_;
    return {static_cast<std::uint64_t>((done + given * total) / 2), total};
  }

  std::optional<BusStatus> bus_status() const override { return input_->bus_status(); }
  const File* file() const override { return input_->file(); }
  bool can_replay() const override { return input_->can_replay(); }

  Bookmark bookmark(const RowBatch& /*batch*/) const override {
    const std::uint64_t given = std::max(rows_given_, old_rows_);
    Bookmark made{.rows = given + std::max(malformed_, old_malformed_), .offset = given};
    if (is_topic_) made.identity = rows_given_ < old_rows_ ? old_digest_ : std::to_string(digest_);
    return made;
  }

  // It sorts all the rows again, and drops those that were given before.
  void resume(const Bookmark& bookmark, RowBatch& batch) override {
    old_rows_ = bookmark.offset;
    old_digest_ = bookmark.identity;
    old_malformed_ = bookmark.rows - bookmark.offset;
    batch.give_numbers();
  }

 private:
  void check_old_rows() const {
    if (!old_digest_.empty() && old_digest_ != std::to_string(digest_)) fail_as_changed();
  }

  [[noreturn]] void fail_as_changed() const {
    fail(
        "{}: it was deleted and made anew, or has lost or gained messages: --sort does not give "
        "the rows that it gave before the checkpoint. Start a new run, without --resume",
        name());
  }

  // Malformed rows have no time, and are passed on at once.
  State gather(RowBatch& batch) {
    unsorted_.clear();
    const State state = input_->read(unsorted_);
    for (std::size_t row = 0; row < unsorted_.size(); ++row, ++rows_gathered_) {
      sorter_.add(unsorted_.column(time_column_).integers()[row], pack(row));
    }
    const auto& malformed = unsorted_.malformed();
    if (malformed && ++malformed_ > old_malformed_) batch.reject(*malformed);
    if (state == State::ended) {
      sorter_.finish();
      gathered_ = true;
    }
    return state == State::waiting ? State::gathering : State::busy;
  }

  std::string_view pack(std::size_t row) {
    record_.clear();
    const RowBatch::Origin origin = unsorted_.origin(row);
    put(record_, origin.number);
    put(record_, origin.line);
    for (std::size_t column = 0; column < column_count_; ++column) {
      const headwater_value value = unsorted_.value(row, column);
      put(record_, static_cast<std::uint8_t>(value.type));
      if (headwater::has_offsets(value.type)) {
        put(record_, static_cast<std::uint32_t>(value.text.size));
        record_.append(value.text.data, value.text.size);
      } else if (value.type == HEADWATER_DOUBLE) {
        put(record_, value.real);
      } else {
        put(record_, value.integer);
      }
    }
    return record_;
  }

  void unpack(std::string_view record, RowBatch& batch) const {
    const auto number = take<std::uint64_t>(record);
    const auto line = take<std::uint64_t>(record);
    for (std::size_t column = 0; column < column_count_; ++column) {
      headwater_value value{.type = take<std::uint8_t>(record)};
      if (headwater::has_offsets(value.type)) {
        value.text.size = take<std::uint32_t>(record);
        value.text.data = record.data();
        record.remove_prefix(value.text.size);
      } else if (value.type == HEADWATER_DOUBLE) {
        value.real = take<double>(record);
      } else {
        value.integer = take<std::int64_t>(record);
      }
      batch.column(column).set(batch.size(), value);
    }
    batch.keep(1, number, line);
  }

  std::unique_ptr<Input> input_;
  bool is_topic_;
  std::size_t column_count_;
  std::size_t time_column_;
  RowBatch unsorted_;
  Sorter sorter_;
  std::string record_;
  bool gathered_ = false;
  std::uint64_t rows_gathered_ = 0;
  std::uint64_t rows_given_ = 0;
  std::uint64_t malformed_ = 0;
  std::uint64_t old_rows_ = 0;
  std::uint64_t old_malformed_ = 0;
  // Of the records that were given. A file has a fingerprint to show that it is unchanged, but a
  // topic has only this. Checkpoints store it, so a record's bytes must not change.
  std::uint64_t digest_ = 0;
  std::string old_digest_;  // empty if the checkpoint has none
};

}  // namespace

std::unique_ptr<Input> sorted(std::unique_ptr<Input> input, const Table& table,
                              std::size_t memory) {
  return std::make_unique<SortedInput>(std::move(input), table, memory);
}

}  // namespace hw::connectors
