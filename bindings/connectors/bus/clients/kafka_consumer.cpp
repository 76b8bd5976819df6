#include <poll.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <utility>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/bus/clients/kafka_topic.hpp"

namespace hw::connectors {
namespace {

constexpr std::size_t kMostTaken = 512;
constexpr std::size_t kQueuedBytes = 100;  // so that small messages count too
constexpr std::size_t kFetchAfterBytes = 1 << 20;

std::uint64_t offset_of(const rd_kafka_message_t& message) {
  return static_cast<std::uint64_t>(message.offset);
}

// A message that has been read. librdkafka gives no topic's id, so a topic is known to be the same
// by still having this message.
struct Fingerprint {
  static Fingerprint of(const rd_kafka_message_t& message) {
    const auto time = static_cast<std::uint64_t>(rd_kafka_message_timestamp(&message, nullptr));
    return {offset_of(message), XXH3_64bits_withSeed(message.payload, message.len, time)};
  }

  std::uint64_t offset = 0;
  std::optional<std::uint64_t> hash{};  // unless it is yet to be learnt
};

class Partition final : public Consumer {
 public:
  Partition(std::shared_ptr<KafkaTopic> topic, int number, const KafkaTopic::Extent& extent)
      : topic_(std::move(topic)),
        number_(number),
        extent_(extent),
        bell_(topic_->bell(number)),
        position_(extent.first) {
    if (extent.start) start_at(*extent.start, {});
  }

  ~Partition() override { stop(); }

  State next(Message& message) override {
    for (bool cleared = false;;) {
      if (lapses_ != topic_->lapses()) check_again();
      if (!is_checking_ && is_past_end(position_)) return State::ended;
      if (!queue_) start();
      if (!fetched_) fetched_ = take_from_queue();
      if (fetched_ && !must_wait(*fetched_)) {
        if (accept(std::move(fetched_), message)) return State::message;
      } else if (!std::exchange(cleared, true)) {
        bell_.clear();  // and look again, for what came just before
      } else if (fetched_) {
        topic_->probe_soon();
        return State::behind;
      } else {
        return topic_->is_quiet(number_, position_) && !is_checking_ ? State::quiet : State::behind;
      }
    }
  }

  int descriptor() const override { return bell_.descriptor(); }
  BusStatus status() const override {
    const std::uint64_t end = topic_->known_end(number_);
    return {!topic_->link.is_down(), end - std::min(end, position_)};
  }
  std::optional<std::uint64_t> position() const override { return position_; }

  std::string identity() const override {
    const std::optional<Fingerprint> print = last_ ? Fingerprint::of(*last_) : print_;
    return print && print->hash ? fmt::format("{} {}", print->offset, *print->hash) : "";
  }

  void start_at(std::uint64_t position, const std::string& identity) override {
    topic_->link.check_position(position, extent_.first, extent_.end,
                                fmt::format("in partition {}, offset", number_));
    position_ = position;
    wants_oldest_ = false;
    if (topic_->reading.content == Content::feed) return;
    std::istringstream words(identity);
    if (std::uint64_t offset = 0, hash = 0; words >> offset >> hash) {
      print_ = {offset, hash};
    } else if (position > 0) {
      print_ = Fingerprint{position - 1};
    }
    is_checking_ = print_ && print_->offset >= extent_.first;
  }

  void commit(std::uint64_t position) override { topic_->commit(number_, position); }

  bool is_compacted() const override { return topic_->is_compacted().value_or(false); }
  int partition() const override { return number_; }

  std::vector<std::unique_ptr<Consumer>> take_new_partitions() override {
    std::vector<std::unique_ptr<Consumer>> partitions;
    for (const int number : topic_->take_new_partitions()) {
      partitions.push_back(std::make_unique<Partition>(topic_, number, KafkaTopic::Extent()));
    }
    return partitions;
  }

 private:
  bool is_past_end(std::uint64_t offset) const {
    return topic_->reading.options.stop_at_end && offset >= extent_.end;
  }

  void start() {
    static constexpr std::uint64_t kRing = 1;
    auto offset = static_cast<std::int64_t>(is_checking_ && print_ ? print_->offset : position_);
    if (wants_oldest_) offset = RD_KAFKA_OFFSET_BEGINNING;
    queue_.reset(rd_kafka_queue_new(topic_->reader->get()));
    rd_kafka_queue_io_event_enable(queue_.get(), descriptor(), &kRing, sizeof(kRing));
    if (rd_kafka_consume_start_queue(topic_->reader->topic(), number_, offset, queue_.get()) != 0) {
      queue_.reset();
      topic_->link.fail(rd_kafka_err2str(rd_kafka_last_error()));
    }
  }

  // Null if nothing has arrived.
  KafkaMessage take_from_queue() {
    if (taken_.empty()) {
      std::array<rd_kafka_message_t*, kMostTaken> batch;
      const auto count = rd_kafka_consume_batch_queue(queue_.get(), 0, batch.data(), batch.size());
      for (auto index = count; index-- > 0;) {
        bytes_taken_ += kQueuedBytes + taken_.emplace_back(batch[index])->len;
      }
      // So that the queue fills again while the rest of it is read.
      if (bytes_taken_ >= kFetchAfterBytes) {
        bytes_taken_ = 0;
        topic_->fetch_soon(std::exchange(spent_, {}));
      }
      if (count <= 0) {
        spent_.clear();
        return nullptr;
      }
    }
    KafkaMessage message = std::move(taken_.back());
    taken_.pop_back();
    return message;
  }

  void stop() {
    fetched_.reset();
    taken_.clear();
    if (queue_) rd_kafka_consume_stop(topic_->reader->topic(), number_);
    queue_.reset();
  }

  // Reads the last message once more, to see that this is still the same topic.
  void check_again() {
    lapses_ = topic_->lapses();
    readable_end_ = 0;
    if (is_checking_ || topic_->reading.content == Content::feed) return;
    if (last_) print_ = Fingerprint::of(*std::exchange(last_, nullptr));
    is_checking_ = print_.has_value();
    if (is_checking_) stop();
  }

  // `got` is the first thing, a message or the end, at or after the fingerprint's offset.
  void finish_check(const rd_kafka_message_t& got, Fingerprint& print) {
    is_checking_ = false;
    const bool is_there = got.err == RD_KAFKA_RESP_ERR_NO_ERROR && offset_of(got) == print.offset;
    if (is_there && !print.hash) print = Fingerprint::of(got);
    const bool is_same = is_there ? Fingerprint::of(got).hash == print.hash
                                  : !print.hash || topic_->is_compacted().value_or(true);
    if (is_same) return;
    topic_->link.fail_as_replaced(
        fmt::format("offset {} of partition {} is not the message that "
                    "was read there",
                    print.offset, number_));
  }

  bool must_wait(const rd_kafka_message_t& got) {
    const std::uint64_t offset = offset_of(got);
    if (offset < readable_end_ || got.err != RD_KAFKA_RESP_ERR_NO_ERROR || is_checking_)
      return false;
    readable_end_ = topic_->readable_end(number_);
    return offset >= readable_end_;
  }

  bool accept(KafkaMessage got, Message& message) {
    const std::uint64_t offset = offset_of(*got);
    const bool is_end = got->err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
    if (got->err != RD_KAFKA_RESP_ERR_NO_ERROR && !is_end) {
      handle_error(*got);
      return false;
    }
    if (is_checking_ && print_) {
      finish_check(*got, *print_);
      fetched_ = std::move(got);  // it may be one that has not been given yet
      return false;
    }
    if (is_end) {
      note_end(offset);
      return false;
    }
    if (offset < position_ && topic_->reading.content == Content::rows) return false;
    if (offset > position_) note_gap(offset);
    if (is_past_end(offset)) {
      position_ = std::max(position_, extent_.end);
      return false;
    }
    position_ = offset + 1;
    wants_oldest_ = false;
    copy(*got, message);
    spent_.push_back(std::exchange(last_, std::move(got)));
    return true;
  }

  // The end that may be read, which is before the first message of any open transaction.
  void note_end(std::uint64_t offset) {
    position_ = std::max(position_, offset);  // past the markers that end transactions
    if (position_ >= extent_.end || std::exchange(has_told_of_transaction_, true)) return;
    topic_->link.say(fmt::format("partition {} waits for an open transaction, at offset {}",
                                 number_, position_));
  }

  void note_gap(std::uint64_t offset) {
    if (!is_compacted() || topic_->reading.is_lookup || std::exchange(has_told_of_gap_, true))
      return;
    topic_->link.say(fmt::format(
        "partition {} lacks offsets {} to {}, and maybe later ones: compaction has removed rows "
        "that were not read, unless transactions left the gaps",
        number_, position_, offset - 1));
  }

  void copy(const rd_kafka_message_t& got, Message& message) const {
    const Reading& reading = topic_->reading;
    const std::int64_t milliseconds = rd_kafka_message_timestamp(&got, nullptr);
    message.number = offset_of(got);
    message.topic = topic_->link.address().topic;
    message.bytes.assign(bytes_at(got.payload, got.len));
    message.is_tombstone = got.payload == nullptr;
    message.time.reset();
    if (milliseconds >= 0 && milliseconds <= INT64_MAX / 1000) message.time = milliseconds * 1000;
    if (reading.content == Content::feed) message.mark = mark_of(got);
    if (!reading.wants_headers) return;
    message.key.reset();
    if (got.key != nullptr) message.key = bytes_at(got.key, got.key_len);
    message.headers = headers_of(got);
  }

  void handle_error(const rd_kafka_message_t& got) {
    if (got.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET && is_checking_) {
      // That message has expired, which is no loss. Reading from the position shows if there is
      // any.
      is_checking_ = false;
      return stop();
    }
    const std::string text = fmt::format("partition {} cannot be read from offset {}: {}", number_,
                                         position_, rd_kafka_message_errstr(&got));
    switch (got.err) {
      case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET:
      case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
      case RD_KAFKA_RESP_ERR__BAD_MSG:
      case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED:
      case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
        topic_->link.fail(text);
      default:
        if (std::exchange(last_error_, got.err) != got.err) {
          topic_->link.say(text + "; trying again");
        }
        check_again();
    }
  }

  std::shared_ptr<KafkaTopic> topic_;
  int number_;
  KafkaTopic::Extent extent_;
  const Bell& bell_;
  std::uint64_t position_;
  bool wants_oldest_ = true;  // even if that has moved on since the survey
  std::uint64_t readable_end_ = 0;

  KafkaMessage last_;  // kept, so that only the last of a batch is hashed
  std::optional<Fingerprint> print_;
  bool is_checking_ = false;
  std::uint64_t lapses_ = 0;

  rd_kafka_resp_err_t last_error_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  bool has_told_of_transaction_ = false;
  bool has_told_of_gap_ = false;
  KafkaQueue queue_;
  std::vector<KafkaMessage> taken_;  // from the queue, the last first
  std::vector<KafkaMessage> spent_;
  std::size_t bytes_taken_ = 0;
  KafkaMessage fetched_;
};

}  // namespace

std::vector<std::unique_ptr<Consumer>> consume_kafka(const BusAddress& address, const Host& host,
                                                     const Reading& reading) {
  const auto topic = std::make_shared<KafkaTopic>(address, host, reading);
  topic->link.await_topic(reading, "topic of that name", [&] { return topic->survey(); });
  if (reading.is_lookup && !topic->is_compacted().has_value()) {
    topic->link.say(
        "the broker does not say whether the topic is compacted, so every value of a key is a row; "
        "allow this user to describe its configuration");
  }
  topic->start_watching();
  std::vector<std::unique_ptr<Consumer>> partitions;
  for (const KafkaTopic::Extent& extent : topic->extents()) {
    partitions.push_back(std::make_unique<Partition>(topic, partitions.size(), extent));
  }
  return partitions;
}

std::optional<Message> last_in_kafka(const BusAddress& address, const Host& host) {
  const auto topic =
      std::make_shared<KafkaTopic>(address, host, Reading{Content::feed, {.stop_at_end = true}});
  if (!topic->link.persist([&] { return topic->survey(); })) return std::nullopt;
  KafkaTopic::Extent extent = topic->extents().front();
  if (extent.first == extent.end) return std::nullopt;
  extent.start = extent.end - 1;
  topic->start_watching();
  Partition partition(topic, 0, extent);
  for (Message message;;) {
    const Consumer::State state = partition.next(message);
    if (state == Consumer::State::message) return message;
    if (state == Consumer::State::ended) return std::nullopt;
    pollfd readable{partition.descriptor(), POLLIN, 0};
    ::poll(&readable, 1, -1);
  }
}

}  // namespace hw::connectors
