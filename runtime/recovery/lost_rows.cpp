#include "runtime/recovery/lost_rows.hpp"

namespace hw::engine {

void LostRows::add(const Source& source) {
  if (source.is_closed() || contains(source)) return;
  losses_.push_back({&source, source.partition == nullptr ? kNoTime : source.partition->watermark});
  executor_.before_advance = [this](Source* pushed, const Payload& rows) { report(pushed, rows); };
}

bool LostRows::contains(const Source& source) const {
  return std::ranges::find(losses_, &source, &Loss::source) != losses_.end();
}

void LostRows::report(const Source* pushed, const Payload& rows) {
  if (executor_.context().is_replaying) return;
  for (Loss& loss : losses_) {
    if (!std::exchange(loss.is_reported, true)) send(loss, kNoTime);
  }
  const auto loss = std::ranges::find(losses_, pushed, &Loss::source);
  if (loss == losses_.end() || pushed->table->is_lookup()) return;
  // A generated time is not among the pushed cells. The newest so far is no earlier.
  const Duration lateness = pushed->table->plan().lateness;
  const std::int32_t column = pushed->table->given().time_column;
  const Value time = column >= 0
                         ? rows.columns[column].value(0)
                         : Value{Type::timestamp, shifted(pushed->partition->watermark, lateness)};
  if (time.type == Type::null || !in_range(time.integer)) return;
  send(*loss, std::max(loss->from, time.integer + lateness));
  losses_.erase(loss);
}

void LostRows::send(const Loss& loss, Time to) {
  std::optional<Reporter>& reporter = executor_.context().reporter;
  if (!reporter || reporter->has_ended()) return;
  reporter->listener().on_missing(reporter->streams().of(loss.source->table->stream().index),
                                  loss.source->number, loss.from, to);
}

}  // namespace hw::engine
