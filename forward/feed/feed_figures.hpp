#pragma once

#include <atomic>
#include <mutex>

#include "forward/wire/frame.hpp"
#include "runtime/provenance/model/figures.hpp"

namespace hw {

class Feed;

// A feed's own figures together with its producer's, and their copy in its journal.
class FeedFigures final : public FigureSource {
 public:
  explicit FeedFigures(const Feed& feed) : feed_(feed) {}

  // For the producer, one call at a time.
  void add_live_inputs(std::int64_t count) {
    live_inputs_.store(live_inputs_.load(std::memory_order_relaxed) + count,
                       std::memory_order_relaxed);
  }
  void attach(const FigureSource& producer);
  // Keeps a copy of the producer's last figures.
  void detach() noexcept;

  // For the journal's thread. It writes only what has changed, and a failure is no error.
  void note(const RunId& run) noexcept;

  std::vector<std::string> streams() const override;
  std::optional<std::int64_t> find(std::string_view stream, Stat stat) const override;

 private:
  bool has_producer() const;

  const Feed& feed_;
  std::atomic<std::int64_t> live_inputs_ = 0;

  mutable std::mutex mutex_;
  const FigureSource* producer_ = nullptr;
  Figures last_;  // of a producer that has gone

  std::optional<Figures> noted_;  // the journal thread's own
  bool had_ended_ = false;
};

}  // namespace hw
