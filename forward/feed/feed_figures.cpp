#include "forward/feed/feed_figures.hpp"

#include "forward/feed/feed.hpp"
#include "forward/journal/figures_file.hpp"

namespace hw {

void FeedFigures::attach(const FigureSource& producer) {
  const std::lock_guard lock(mutex_);
  producer_ = &producer;
}

void FeedFigures::detach() noexcept {
  const std::lock_guard lock(mutex_);
  if (producer_ == nullptr) return;
  try {
    last_ = Figures::of(*producer_);
    producer_ = &last_;
  } catch (const std::bad_alloc&) {
    producer_ = nullptr;
  }
}

bool FeedFigures::has_producer() const {
  const std::lock_guard lock(mutex_);
  return producer_ != nullptr;
}

void FeedFigures::note(const RunId& run) noexcept try {
  if (!has_producer()) return;
  const std::string directory = feed_.directory();
  if (!noted_) {
    noted_ = load_figures(directory, run).value_or(Figures());
    noted_->by_stream[""].erase(Stat::noted_at);
    had_ended_ = noted_->find("", Stat::watermark) == kEndOfTime;
  }
  // Resuming a run that has ended changes no file.
  if (had_ended_) return;
  Figures now = Figures::of(*this);
  if (now.by_stream == noted_->by_stream) return;
  if (save_figures(directory, run, now)) noted_ = std::move(now);
} catch (const std::exception&) {
  return;  // the next second brings another try
}

std::vector<std::string> FeedFigures::streams() const {
  const std::lock_guard lock(mutex_);
  return producer_ == nullptr ? std::vector<std::string>() : producer_->streams();
}

std::optional<std::int64_t> FeedFigures::find(std::string_view stream, Stat stat) const {
  if (stream.empty() && stat == Stat::subscribers) return feed_.subscribers();
  if (stream.empty() && stat == Stat::live_inputs) {
    return feed_.is_replay() ? std::nullopt : std::optional(live_inputs_.load());
  }
  if (stream.empty() && stat == Stat::journal_bytes) {
    const std::string directory = feed_.directory();
    if (directory.empty()) return std::nullopt;
    return segment_bytes(directory);
  }
  const std::lock_guard lock(mutex_);
  return producer_ == nullptr ? std::nullopt : producer_->find(stream, stat);
}

}  // namespace hw
