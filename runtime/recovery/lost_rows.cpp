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
  const Value time = rows.columns[pushed->table->stream().time_column].value(0);
  if (time.type == Type::null || time.integer < kEarliestTime || time.integer > kLatestTime) return;
  send(*loss, std::max(loss->from, time.integer + pushed->table->plan().lateness));
  losses_.erase(loss);
}

void LostRows::send(const Loss& loss, Time to) {
  std::optional<Reporter>& reporter = executor_.context().reporter;
  if (!reporter || reporter->has_ended()) return;
  reporter->listener().on_missing(loss.source->table->stream(), loss.source->number, loss.from, to);
}

}  // namespace hw::engine
