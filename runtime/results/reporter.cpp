#include "runtime/results/reporter.hpp"

#include <numeric>

namespace hw::engine {
namespace {

// Half of the 100 ms within which a watermark is promised.
constexpr Duration kWatermarkInterval = 50 * kMillisecond;
// Results are traced in groups, so that their inputs can be announced in long runs.
constexpr std::size_t kTracesAtOnce = 256;
constexpr std::size_t kEdgesAtOnce = std::size_t{1} << 15;
constexpr std::size_t kAnnouncedBytesAtOnce = std::size_t{1} << 20;

}  // namespace

Reporter::Reporter(std::shared_ptr<ResumableListener> listener, std::span<const Stream> streams,
                   Ancestry& ancestry)
    : listener_(std::move(listener)), streams_(streams), ancestry_(ancestry), tracer_(ancestry) {}

// The streams wait for the first other event, as outlets can be attached until then.
ResumableListener& Reporter::listener() {
  if (!std::exchange(has_sent_streams_, true)) {
    for (const Stream& stream : streams_) listener_->on_stream(stream);
  }
  send_calls();
  made_events_ = true;
  return *listener_;
}

void Reporter::send_calls() {
  const std::string calls = take_calls && !has_ended_ ? take_calls() : "";
  if (!calls.empty()) listener_->on_calls(calls);
}

void Reporter::report_results(const Stream& view, const Batch& batch, std::uint64_t first_number,
                              Refs refs) {
  std::size_t count = 0;
  std::size_t edges = 0;
  std::size_t first = 0;
  if (replayed_) {
    const std::uint64_t sent = replayed_->results[view.index];
    first = sent - std::min(sent, first_number - 1);
    if (first >= refs.size()) return;
    rejoin(false);
  }
  for (std::size_t i = first; i < refs.size(); ++i) {
    if (count == traces_.size()) traces_.emplace_back();
    Trace& trace = traces_[count++];
    tracer_.trace_result(refs[i], view, {batch.columns, batch.times}, batch.rows[i], trace);
    trace.number = first_number + i;
    note_new_inputs();
    edges += trace.parent_inputs.size() + trace.values.size();
    if (count == kTracesAtOnce || edges >= kEdgesAtOnce || i + 1 == refs.size()) {
      send_results(std::exchange(count, 0));
      edges = 0;
    }
  }
}

void Reporter::note_new_inputs() {
  const bool has_copies = ancestry_.has_copies();
  for (const auto [segment, row] : tracer_.inputs()) {
    std::uint8_t& state = segment->at(segment->announced, row);
    if (state != Segment::kUnannounced) continue;
    if (has_copies && !copied_.add(segment->store, segment->number(row), segment->time(row))) {
      continue;
    }
    state = Segment::kDue;
    if (segment->mark >= due_.size() || due_[segment->mark].segment != segment) {
      segment->mark = due_.size();
      due_.push_back({segment, row, row});
    }
    Due& due = due_[segment->mark];
    due.first = std::min(due.first, row);
    due.last = std::max(due.last, row);
  }
}

void Reporter::send_results(std::size_t count) {
  std::sort(due_.begin(), due_.end(), [](const Due& a, const Due& b) {
    return a.segment->id(a.first) < b.segment->id(b.first);
  });
  for (std::span<const Due> rest = due_; !rest.empty();) {
    const Store* store = &rest[0].segment->store;
    std::size_t taken = 0;
    std::size_t weight = 0;
    while (taken < rest.size() && &rest[taken].segment->store == store &&
           weight < kAnnouncedBytesAtOnce) {
      const Due& due = rest[taken++];
      weight += due.segment->weight_of(due.first, due.last - due.first + 1);
    }
    announce(rest.first(taken));
    rest = rest.subspan(taken);
  }
  due_.clear();
  for (Trace& trace : std::span(traces_).first(count)) {
    listener().on_result(trace);
    // Only small ones are worth keeping for the next results.
    if (trace.parent_inputs.size() + trace.values.size() > kEdgesAtOnce / 64) trace = {};
  }
}

void Reporter::announce(std::span<const Due> due) {
  const Store& store = due[0].segment->store;
  Columns columns(store.types);
  const auto sent = ancestry_.has_copies() ? Segment::kUnannounced : Segment::kAnnounced;
  numbers_.clear();
  for (const auto [segment, first, last] : due) {
    rows_.clear();
    for (std::uint32_t row = first; row <= last; ++row) {
      if (segment->announced[row] != Segment::kDue) continue;
      segment->announced[row] = sent;
      rows_.push_back(row);
      numbers_.push_back(segment->number(row));
    }
    columns.append_ascending(segment->columns.views(), rows_);
  }
  if (!std::is_sorted(numbers_.begin(), numbers_.end())) {
    rows_.resize(numbers_.size());
    std::iota(rows_.begin(), rows_.end(), 0);
    std::sort(rows_.begin(), rows_.end(),
              [&](auto a, auto b) { return numbers_[a] < numbers_[b]; });
    columns.keep(rows_);
    keep(numbers_, rows_);
  }
  listener().on_inputs(*store.stream, store.partition, numbers_, columns.views());
}

void Reporter::count_rejections(const Stream& stream, Reason reason, std::uint64_t count) {
  rejected_[{stream.index, reason}].total += count;
}

void Reporter::report_expiries() {
  for (Store& store : ancestry_.stores()) {
    Buffer<std::uint64_t>& numbers = store.expired;
    if (numbers.empty()) continue;
    if (!std::is_sorted(numbers.begin(), numbers.end())) std::sort(numbers.begin(), numbers.end());
    listener().on_expired(*store.stream, store.partition, numbers);
    numbers.clear();
  }
}

void Reporter::report_progress(Time watermark, Time now) {
  if (replayed_ || has_ended_) return;
  report_expiries();
  for (auto& [kind, count] : rejected_) {
    if (count.sent == count.total) continue;
    listener().on_rejected(streams_[kind.first], kind.second, count.total);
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

Time Reporter::deadline() const {
  const bool has_moved = watermark_ != sent_watermark_ && watermark_ != kEndOfTime;
  return has_moved ? shifted(sent_at_, kWatermarkInterval) : kEndOfTime;
}

}  // namespace hw::engine
