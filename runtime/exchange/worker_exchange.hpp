#pragma once

#include "runtime/exchange/exchange.hpp"
#include "runtime/executor/executor.hpp"

namespace hw::engine {

// What one worker of a topology has to tell the others, and hear from them. There is a channel for
// each exchange, inputs first, and a last one for news of partitions, rejections and figures.
class WorkerExchange {
 public:
  // The executor's plan has been cut into stages.
  explicit WorkerExchange(Executor& executor);
  WorkerExchange(const WorkerExchange&) = delete;
  WorkerExchange& operator=(const WorkerExchange&) = delete;

  // Says that another worker reads this source.
  void disown(Source& source);

  std::size_t channel_count() const { return exchanges_.size() + 1; }
  std::size_t unsent_rows() const;

  std::optional<AddressedMessage> take(std::size_t channel);
  // Holds for all that is taken from the channel afterwards.
  Progress promise(std::size_t channel);
  void receive(std::size_t channel, const ExchangeMessage& message);
  void reach(std::span<const Progress> channels);

 private:
  // Follows each advance of the dataflow, and gives the progress of the whole topology's results.
  Progress cluster_progress(Time now);
  void require_channel(std::size_t channel) const;
  ExchangeMessage gather_news() const;
  std::vector<Stats> take_stats();
  void hear(const ExchangeMessage& news);
  void look_for_oldest(Time now);
  Time horizon_before(std::size_t channel) const;

  Executor& executor_;
  Context& context_;
  Dataflow& dataflow_;
  std::vector<Exchange*> exchanges_;
  std::vector<ExchangeMessage::Partition> told_;
  bool news_has_ended_ = false;

  // Worker 0's feed shows the figures of all workers.
  bool owes_stats_;
  std::vector<Stats> told_stats_;
  Time next_stats_ = kNoTime;

  // No input that this worker holds, or has yet to read, is older. Only a feed needs it.
  Time oldest_;
  const bool follows_oldest_;
  bool may_have_moved_ = true;
  std::uint64_t look_at_rows_ = 0;
  Time look_at_time_ = kNoTime;
  Time unread_ = kNoTime;
};

}  // namespace hw::engine
