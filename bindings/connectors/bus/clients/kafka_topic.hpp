#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "bindings/connectors/bus/clients/inbox.hpp"
#include "bindings/connectors/bus/clients/kafka_group.hpp"
#include "bindings/connectors/bus/clients/kafka_handle.hpp"

namespace hw::connectors {

// What the readers of a topic's partitions share. librdkafka does not tell a quiet partition from
// one whose broker is gone, so a thread keeps asking where each one ends, and how many there are.
class KafkaTopic {
 public:
  // The offsets of a partition when it was found. They include open transactions.
  struct Extent {
    std::uint64_t first = 0;
    std::uint64_t end = 0;
    std::optional<std::uint64_t> start{};  // if reading is not to begin with the oldest message
  };

  KafkaTopic(const BusAddress& address, const Host& host, const Reading& reading);
  ~KafkaTopic();

  // Returns false if there is no such topic.
  bool survey();
  const std::vector<Extent>& extents() const { return extents_; }
  // Nothing if the broker will not say.
  std::optional<bool> is_compacted() const { return is_compacted_; }
  void start_watching();

  // It is rung whenever the answers below may have changed.
  const Bell& bell(int partition);
  bool is_quiet(int partition, std::uint64_t position);
  // Where the partition ended when the broker was last asked.
  std::uint64_t known_end(int partition);
  // Messages before this offset are older than any partition that is not being read yet. Later
  // ones must wait, or they might move the watermark past that partition's first rows.
  std::uint64_t readable_end(int partition);
  void probe_soon();
  // Once its queue has been full, librdkafka sleeps for a second, unless it has a request to make.
  // Freeing a message costs as much as decoding it, so the thread does that too.
  void fetch_soon(std::vector<KafkaMessage> spent);
  // How often the topic has been out of sight, and may have been replaced by another.
  std::uint64_t lapses() const { return lapses_; }
  // Their numbers. The caller must read them from now on.
  std::vector<int> take_new_partitions();

  void commit(int partition, std::uint64_t offset);

  Link link;
  const Reading reading;
  const std::unique_ptr<KafkaHandle> reader;

 private:
  using Clock = Link::Clock;

  bool may_grow() const { return reading.content == Content::rows && !reading.options.stop_at_end; }
  void choose_starts();
  void watch();
  void await_next_probe();
  void probe();
  void ring_all();

  // It sees the messages of open transactions, which the reader's own offsets leave out.
  const std::unique_ptr<KafkaHandle> asker_;
  std::optional<KafkaGroup> group_;
  std::vector<Extent> extents_;
  std::optional<bool> is_compacted_;
  std::atomic<std::uint64_t> lapses_ = 0;
  Clock::time_point probed_ = Clock::now();

  std::mutex mutex_;
  std::condition_variable is_wanted_;  // for either of these
  bool wants_fetch_ = false;
  std::vector<KafkaMessage> spent_;
  bool wants_probe_ = false;
  std::deque<Bell> bells_;  // one for each partition that has been found
  std::size_t taken_ = 0;   // how many of them are being read
  std::vector<std::uint64_t> ends_;
  Clock::time_point heard_until_;
  std::exception_ptr error_;
  std::thread watcher_;
};

}  // namespace hw::connectors
