#include "runtime/pipeline/staged_rows.hpp"

namespace hw::engine {

bool StagedRows::add(Source& source, std::span<const Value> row, const std::uint64_t* number) {
  return size_ > 0 && &source == source_ && (number == nullptr) == numbers_.empty() &&
         append(row, number);
}

bool StagedRows::add_first(Source& source, std::span<const Value> row,
                           const std::uint64_t* number) {
  const Context& context = executor_.context();
  const Table& table = *source.table;
  // A program's function would be called later than it expects, and a worker's host not at all.
  if (context.settings.has_user_functions || context.settings.topology || context.is_replaying) {
    return false;
  }
  if (table.plan().max_jump) return false;  // a row decides on the one before it
  if (!table.plan().generated.empty()) return false;
  has_feed_ = context.reporter.has_value();
  must_be_quiet_ = has_feed_ || context.settings.memory_limit != 0;
  quiet_before_ = shifted(executor_.dataflow().quiet_until(), table.plan().lateness);
  if (must_be_quiet_ && (quiet_before_ == kNoTime || table.is_lookup())) return false;

  if (source_ == nullptr || source_->table != source.table) columns_.emplace(table.types());
  source_ = &source;
  columns_->clear();
  numbers_.clear();
  time_column_ = table.stream().time_column;
  most_rows_ = executor_.memory().allowed_rows();
  text_bytes_left_ = executor_.memory().allowed_text_bytes();
  now_ = executor_.clock().wall();
  latest_ = table.latest_accepted(now_);
  newest_ = shifted(source.partition->watermark, table.plan().lateness);
  earliest_ = std::max({source.partition->watermark, table.watermark(), kEarliestTime});
  return append(row, number);
}

bool StagedRows::append(std::span<const Value> row, const std::uint64_t* number) {
  std::size_t text_bytes = 0;
  for (const Value& cell : row) text_bytes += cell.bytes.size();
  if (size_ == most_rows_ || text_bytes > text_bytes_left_) return false;
  if (time_column_ >= 0 && row[time_column_].integer > latest_) return false;
  const bool row_is_quiet = time_column_ >= 0 && row[time_column_].type != Type::null &&
                            is_quiet(row[time_column_].integer);
  if (!row_is_quiet && must_be_quiet_) return false;
  are_quiet_ &= row_is_quiet;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (row[i].type == Type::bigint || row[i].type == Type::timestamp) {
      *(*columns_)[i].extend<std::int64_t>(1) = row[i].integer;  // the commonest, without a call
    } else {
      (*columns_)[i].append(row[i]);
    }
  }
  if (number != nullptr) numbers_.push_back(*number);
  text_bytes_left_ -= text_bytes;
  ++size_;
  return true;
}

bool StagedRows::is_quiet(Time time) {
  if (time >= quiet_before_ || time < earliest_) return false;
  if (time <= newest_ || !has_feed_) return true;
  // A feed is promised a watermark that has moved soon, even if nobody polls.
  newest_ = time;
  earliest_ = std::max(earliest_, time - source_->table->plan().lateness);
  return executor_.clock().steady() < executor_.context().reporter->next_watermark_due();
}

}  // namespace hw::engine
