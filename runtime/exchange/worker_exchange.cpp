#include "runtime/exchange/worker_exchange.hpp"

namespace hw::engine {
namespace {

using State = Table::Partition::State;

constexpr Duration kStatsInterval = 250 * kMillisecond;
constexpr Duration kLookInterval = 50 * kMillisecond;
constexpr std::size_t kRowsLookedAtInAMicrosecond = 20;  // on average, so as to cost a few percent

}  // namespace

WorkerExchange::WorkerExchange(Executor& executor)
    : executor_(executor),
      context_(executor.context()),
      dataflow_(executor.dataflow()),
      exchanges_(dataflow_.all_of_type<Exchange>()),
      owes_stats_(context_.settings.topology->has_feed && context_.settings.topology->worker != 0),
      oldest_(context_.ancestry.has_copies() && context_.settings.topology->has_feed ? kNoTime
                                                                                     : kEndOfTime),
      follows_oldest_(oldest_ == kNoTime) {
  executor.cluster_progress = [this](Time now) { return cluster_progress(now); };
}

void WorkerExchange::disown(Source& source) {
  if (source.partition == nullptr || context_.is_replaying) {
    fail(Code::out_of_order, "a worker cannot be restored");
  }
  source.partition->is_remote = true;
  source.was_closed_by_caller = true;
}

std::size_t WorkerExchange::unsent_rows() const {
  std::size_t rows = 0;
  for (const Exchange* exchange : exchanges_) {
    for (const AddressedMessage& each : exchange->outgoing) rows += each.message.size;
  }
  return rows;
}

void WorkerExchange::require_channel(std::size_t channel) const {
  if (channel >= channel_count()) fail(Code::invalid_argument, "there is no channel {}", channel);
}

std::optional<AddressedMessage> WorkerExchange::take(std::size_t channel) {
  require_channel(channel);
  if (channel < exchanges_.size()) {
    auto& outgoing = exchanges_[channel]->outgoing;
    if (outgoing.empty()) return std::nullopt;
    AddressedMessage first = std::move(outgoing.front());
    outgoing.pop_front();
    return first;
  }
  ExchangeMessage news = gather_news();
  news.sender = context_.settings.topology->worker;
  news.stats = take_stats();
  if (news.partitions == told_ && news.rejected.empty() && news.stats.empty()) return std::nullopt;
  told_ = news.partitions;
  context_.untold_rejections.clear();
  return AddressedMessage{AddressedMessage::kEveryoneElse, std::move(news)};
}

Progress WorkerExchange::promise(std::size_t channel) {
  require_channel(channel);
  if (channel == exchanges_.size()) {
    const bool is_done = dataflow_.watermark() == kEndOfTime && !owes_stats_ &&
                         context_.untold_rejections.empty() && gather_news().partitions == told_;
    return {is_done ? kEndOfTime : kNoTime, kEndOfTime};
  }
  Exchange& exchange = *exchanges_[channel];
  if (exchange.outgoing.empty()) {
    const Time watermark = exchange.inputs()[0]->watermark();
    const Time horizon = watermark == kEndOfTime ? kEndOfTime : horizon_before(channel);
    exchange.promised = {watermark, std::max(exchange.promised.horizon, horizon)};
  }
  return exchange.promised;
}

void WorkerExchange::receive(std::size_t channel, const ExchangeMessage& message) {
  require_channel(channel);
  // It cannot be turned away, so only a limit that pulling would not cure counts.
  executor_.memory().has_room();
  executor_.change([&] {
    may_have_moved_ = true;
    if (channel == exchanges_.size()) return hear(message);
    const Time oldest = exchanges_[channel]->receive(message);
    if (follows_oldest_) oldest_ = std::min(oldest_, oldest);
  });
  executor_.memory().count(message.size, message.bytes_held());
}

void WorkerExchange::reach(std::span<const Progress> channels) {
  if (channels.size() != channel_count())
    fail(Code::invalid_argument, "there are {} channels", channel_count());
  for (std::size_t channel = 0; channel < exchanges_.size(); ++channel) {
    may_have_moved_ |=
        std::exchange(exchanges_[channel]->reached, channels[channel]) != channels[channel];
  }
  news_has_ended_ = channels.back().watermark == kEndOfTime;
  executor_.perform({Call::Kind::tick});
}

Progress WorkerExchange::cluster_progress(Time now) {
  if (news_has_ended_) return {kEndOfTime, kEndOfTime};
  if (follows_oldest_) look_for_oldest(now);
  const Time watermark = dataflow_.watermark();
  // The end waits for the last counts of rejections.
  return {watermark == kEndOfTime ? kNoTime : watermark, horizon_before(exchanges_.size())};
}

// What is sent from here rests on what is here, or on what an earlier channel has yet to bring.
Time WorkerExchange::horizon_before(std::size_t channel) const {
  Time horizon = oldest_;
  for (const Exchange* earlier : std::span(exchanges_).first(channel)) {
    horizon = std::min(horizon, earlier->reached.horizon);
  }
  return horizon;
}

// It may visit every stored input, so when they are many it waits for as many new ones, or a while.
void WorkerExchange::look_for_oldest(Time now) {
  Time unread = kEndOfTime;
  std::uint64_t rows = 0;
  for (const Exchange* exchange : exchanges_) rows += exchange->rows_out();
  for (const Table* table : dataflow_.tables()) {
    if (!table->is_lookup()) unread = std::min(unread, table->watermark());
  }
  may_have_moved_ |= std::exchange(unread_, unread) != unread;
  if (!may_have_moved_ || (rows < look_at_rows_ && now < look_at_time_)) return;

  oldest_ = unread;
  std::size_t stored = 0;
  for (const Store& store : context_.ancestry.stores()) {
    if (store.kind != Store::Kind::input || store.stream->time_column < 0) continue;
    for (const auto& chunk : store.chunks) {
      if (chunk->earliest >= oldest_) continue;
      const Time* times = chunk->columns()[store.stream->time_column].cells<Time>();
      Time earliest = kEndOfTime;
      chunk->holds.for_each_run(0, chunk->size(), [&](auto first, auto count, bool is_unheld) {
        for (auto row = first; !is_unheld && row < first + count; ++row)
          earliest = std::min(earliest, times[row]);
      });
      oldest_ = std::min(oldest_, chunk->earliest = earliest);
      stored += chunk->size();
    }
  }
  may_have_moved_ = false;
  look_at_rows_ = rows + stored - std::min(stored, kBatchRows);
  look_at_time_ = now + std::max<Duration>(kLookInterval, stored / kRowsLookedAtInAMicrosecond);
}

ExchangeMessage WorkerExchange::gather_news() const {
  ExchangeMessage news;
  if (context_.settings.topology->workers == 1) return news;
  for (Table* table : dataflow_.tables()) {
    for (const Table::Partition& partition : table->partitions()) {
      if (partition.is_remote) continue;
      news.partitions.push_back({table->stream().index, partition.number(),
                                 static_cast<std::uint8_t>(partition.state), table->rows_out() > 0,
                                 partition.watermark});
    }
  }
  for (const auto& [kind, count] : context_.untold_rejections) {
    news.rejected.push_back({kind.first, kind.second, count});
  }
  return news;
}

// None unless they are due and have changed.
std::vector<Stats> WorkerExchange::take_stats() {
  if (!owes_stats_) return {};
  const Time now = executor_.clock().steady();
  owes_stats_ = dataflow_.watermark() != kEndOfTime;
  if (owes_stats_ && now < next_stats_) return {};
  next_stats_ = now + kStatsInterval;
  std::vector<Stats> stats = dataflow_.stats();
  if (stats == told_stats_) return {};
  return told_stats_ = std::move(stats);
}

void WorkerExchange::hear(const ExchangeMessage& news) {
  if (!news.stats.empty()) {
    expect_of_message(news.stats.size() == context_.streams.size() &&
                      news.sender < context_.settings.topology->workers);
    if (context_.reporter) executor_.shared_stats().set_share(news.sender, news.stats);
  }
  for (const ExchangeMessage::Partition& heard : news.partitions) {
    const auto tables = dataflow_.tables();
    const auto table =
        std::ranges::find(tables, heard.table, [](const Table* t) { return t->stream().index; });
    expect_of_message(table != tables.end() && static_cast<State>(heard.state) <= State::closed);
    auto& partitions = (*table)->partitions();
    const auto partition = std::ranges::find(partitions, heard.number, &Table::Partition::number);
    expect_of_message(partition != partitions.end() && partition->is_remote);
    if (partition->state == State::closed) continue;
    partition->state = static_cast<State>(heard.state);
    partition->watermark = heard.watermark;
    if (heard.table_has_rows) (*table)->note_remote_rows();
  }
  for (const auto& [stream, reason, count] : news.rejected) {
    expect_of_message(stream < context_.streams.size() && reason >= Reason::late &&
                      reason <= Reason::error);
    if (!context_.reporter) continue;
    context_.reporter->count_rejections(context_.streams[stream], reason, count);
  }
}

}  // namespace hw::engine
