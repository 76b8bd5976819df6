#include "runtime/results/reporter.hpp"

namespace hw::engine {
namespace {

// Half of the 100 ms within which a watermark is promised.
constexpr Duration kWatermarkInterval = 50 * kMillisecond;
constexpr std::size_t kBytesPerAncestor = 16;

}  // namespace

Reporter::Reporter(std::shared_ptr<ResumableListener> listener, std::span<const Stream> streams,
                   Ancestry& ancestry, std::size_t working_bytes)
    : listener_(std::move(listener)),
      planned_(streams),
      streams_(streams),
      ancestry_(ancestry),
      working_bytes_(working_bytes),
      announcer_([this]() -> GraphListener& { return this->listener(); }),
      citations_(ancestry, announcer_, streams_),
      sender_(ancestry, citations_) {}

// The streams wait for the first other event, as outlets can be attached until then.
ResumableListener& Reporter::listener() {
  if (!std::exchange(has_sent_streams_, true)) {
    for (const Stream& stream : streams_.declared()) listener_->on_stream(stream);
  }
  send_calls();
  made_events_ = true;
  return *listener_;
}

void Reporter::send_calls() {
  const std::string calls = take_calls && !has_ended_ ? take_calls() : "";
  if (!calls.empty()) listener_->on_calls(calls);
}

void Reporter::add_results(const Stream& view, Batch batch, std::uint64_t first_number, Refs refs) {
  if (replayed_) {
    const std::uint64_t sent = replayed_->results[streams_.of(view.index).index];
    const std::size_t known = sent - std::min(sent, first_number - 1);
    if (known >= refs.size()) return;
    batch.rows = batch.rows.subspan(known);
    refs = refs.subspan(known);
    first_number += known;
    end_replay(false);
  }
  sender_.add(view, batch, first_number, refs);
  if (sender_.weight() >= working_bytes_ / 4) send_results();
}

void Reporter::send_results() {
  if (!sender_.empty()) sender_.send(listener(), working_bytes_ / kBytesPerAncestor + 1);
}

void Reporter::count_rejections(const Stream& stream, Reason reason, std::uint64_t count) {
  rejected_[{streams_.of(stream.index).index, reason}].total += count;
}

std::uint64_t Reporter::rejections(const Stream& stream, Reason reason) const {
  const auto found = rejected_.find({streams_.of(stream.index).index, reason});
  return found == rejected_.end() ? 0 : found->second.total;
}

void Reporter::expire_before(Time horizon) { announcer_.expire_before(horizon); }

void Reporter::report_progress(Time watermark, Time now) {
  if (replayed_ || has_ended_) return;
  announcer_.send_expiries();
  for (auto& [kind, count] : rejected_) {
    if (count.sent == count.total) continue;
    listener().on_rejected(streams_.declared()[kind.first], kind.second, count.total);
    count.sent = count.total;
  }
  watermark_ = std::max(watermark, sent_watermark_);
  if (watermark_ == kEndOfTime) {
    listener().on_end();
    has_ended_ = true;
  } else if (watermark_ != kNoTime && (made_events_ || now >= deadline())) {
    listener().on_watermark(watermark_);
    made_events_ = false;
    sent_watermark_ = watermark_;
    sent_at_ = now;
  }
  listener_->flush();
}

Time Reporter::next_watermark_due() const { return shifted(sent_at_, kWatermarkInterval); }

Time Reporter::deadline() const {
  const bool has_moved = watermark_ != sent_watermark_ && watermark_ != kEndOfTime;
  return has_moved ? next_watermark_due() : kEndOfTime;
}

}  // namespace hw::engine
