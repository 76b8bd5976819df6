#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/provenance/model/figures.hpp"
#include "runtime/provenance/model/listener.hpp"

namespace hw {

// Where a feed stood when a checkpoint was made.
struct FeedPosition {
  std::array<std::uint8_t, 16> run{};
  std::uint64_t sequence = 0;  // of the next frame
};

// What a run's journal holds from a checkpoint's position to its end.
struct JournalTail {
  std::string calls;                               // those of on_calls, end to end
  std::map<std::uint32_t, std::uint64_t> results;  // by view: the last number, if any came since
  // Visits every input that expired since. It is only needed when rows were lost.
  std::function<void(const std::function<void(const InputId&)>&)> for_each_expired;

  // As they stand at the end, whenever they came.
  std::vector<InputId> live;  // ascending
  std::map<std::pair<std::uint32_t, Reason>, std::uint64_t> rejected;
  Time watermark = kNoTime;
  bool has_ended = false;
};

// A listener whose run a restored pipeline can go on with.
class ResumableListener : public GraphListener {
 public:
  // Flushes, and waits until a journal has synced every frame before the position. From here on
  // the run is resumable, and retention spares what the last two positions need: the caller may
  // not have stored the newer checkpoint yet.
  virtual FeedPosition checkpoint() = 0;
  // Bytes that only a restored pipeline reads. They come before the events that they explain.
  virtual void on_calls(std::string_view calls) = 0;
  // Rows of this partition with times from `from` to `to` may have been lost in a restart. Either
  // is kNoTime if it is not known; a later event with the same `from` then gives `to`.
  virtual void on_missing(const Stream& table, std::uint32_t partition, Time from, Time to) = 0;
  // The query is `sql` from here on. `watermark` is the run's at the change, or kNoTime. After it
  // an input that had expired may be announced again, and streams may come under new indices.
  virtual void on_changed(std::string_view sql, Time watermark) = 0;

  // Comes before outlets are attached: a journal that is attached later continues this run.
  virtual void resume(const FeedPosition& position) = 0;
  // Comes once, before the first event. Nothing, if there is no journal and so this is a new run.
  // Streams are sent again in either case.
  virtual std::optional<JournalTail> journal_tail() = 0;

  // Offers the producer's figures, whose source must outlive the listener.
  virtual void show_figures(const FigureSource& /*source*/) {}
};

}  // namespace hw
