#include "runtime/executor/memory_limit.hpp"

namespace hw::engine {

MemoryLimit::MemoryLimit(Context& context, const Dataflow& dataflow)
    : context_(context), dataflow_(dataflow), limit_(context.settings.memory_limit) {
  if (limit_ == 0) return;
  context.check_memory = [this](std::size_t working) { require_below_ceiling(working); };
}

bool MemoryLimit::has_room() {
  if (limit_ == 0 || context_.is_replaying) return true;
  if (dataflow_.is_stalled()) return false;
  if ((rows_ < allowed_ && text_bytes_ < limit_ / 32) || measure()) return true;
  if (!context_.outbox.empty()) return false;
  fail(Code::limit, "memory_limit of {} bytes reached: {}", limit_, dataflow_.describe_memory());
}

std::size_t MemoryLimit::allowed_rows() const {
  return limit_ == 0 || context_.is_replaying ? kBatchRows : allowed_ - std::min(rows_, allowed_);
}

std::size_t MemoryLimit::allowed_text_bytes() const {
  constexpr std::size_t kMost = std::size_t{1} << 20;
  return limit_ == 0 ? kMost : std::min(kMost, limit_ / 32);
}

// False if the limit has been reached.
bool MemoryLimit::measure() {
  const std::size_t held = dataflow_.bytes_held();
  const std::size_t growth_per_row = (held - std::min(held, held_)) / std::max<size_t>(rows_, 1);
  // Rows may start to cost more at any time, so the allowance grows slowly and stays modest.
  const std::size_t most = std::min({2 * allowed_ + 1, limit_ / 4096 + 1, kBatchRows});
  allowed_ = held >= limit_ ? 0 : std::clamp<size_t>(limit_ / 16 / (growth_per_row + 1), 1, most);
  held_ = held;
  rows_ = text_bytes_ = 0;
  return allowed_ > 0;
}

std::size_t MemoryLimit::ceiling() const {
  constexpr std::size_t kLeeway = std::size_t{4} << 20;
  return limit_ + limit_ / 8 * 3 + kLeeway;
}

void MemoryLimit::require_below_ceiling(std::size_t working_bytes) const {
  // A replay makes the calls that an earlier run, perhaps with more memory, has made.
  if (context_.is_replaying) return;
  const std::size_t held = dataflow_.bytes_held();
  if (held + working_bytes <= ceiling()) return;
  fail(Code::out_of_memory, "one call went far past the memory_limit of {} bytes: {}", limit_,
       context_.outbox.rejection_bytes() > held / 2 ? "rejected rows hold the most"
                                                    : dataflow_.describe_memory());
}

}  // namespace hw::engine
