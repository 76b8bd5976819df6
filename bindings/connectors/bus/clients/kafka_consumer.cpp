#include <poll.h>

#include <algorithm>
#include <utility>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/bus/clients/inbox.hpp"
#include "bindings/connectors/bus/clients/kafka_handle.hpp"

namespace hw::connectors {
namespace {

using namespace std::chrono_literals;
using Clock = Link::Clock;

constexpr auto kProbeEvery = 500ms;
constexpr auto kCountPartitionsEvery = 1s;

// What the partitions of a topic share. librdkafka does not tell a quiet partition from one whose
// broker is gone, so a thread keeps asking where each one ends.
class Topic {
 public:
  Topic(const BusAddress& address, const Host& host, const Reading& reading)
      : link(address, host), reading(reading), handle(kafka_reader(link, reading.content)) {}

  ~Topic() {
    link.close();
    if (watcher_.joinable()) watcher_.join();
  }

  // Returns false if there is no such topic.
  bool survey() {
    count_ = handle->count_partitions();
    if (count_ == 0) return false;
    if (reading.content == Content::feed) count_ = 1;
    // A topic that was just made has no leader for a moment, which is not worth a message.
    for (const auto patience = Clock::now() + 2s;; link.sleep(50ms)) {
      try {
        firsts = handle->offsets(count_, RD_KAFKA_OFFSET_BEGINNING);
        ends = handle->offsets(count_, RD_KAFKA_OFFSET_END);
        break;
      } catch (const Unreachable&) {
        if (Clock::now() > patience) throw;
      }
    }
    bells = std::vector<Bell>(count_);
    return true;
  }

  void start_watching() {
    watcher_ = std::thread([this] { watch(); });
  }

  bool is_quiet(int partition, std::uint64_t position) {
    const std::lock_guard lock(mutex_);
    if (error_) std::rethrow_exception(error_);
    return Clock::now() < heard_until_ && position >= latest_ends_[partition];
  }

  Link link;
  const Reading reading;
  std::vector<std::uint64_t> firsts;  // these two as they were at the start
  std::vector<std::uint64_t> ends;
  std::vector<Bell> bells;
  const std::unique_ptr<KafkaHandle> handle;

 private:
  void watch() {
    try {
      for (;;) {
        for (const auto next = Clock::now() + kProbeEvery; Clock::now() < next;) {
          link.sleep(50ms);
          if (handle->poll({})) tell({}, {});
        }
        link.persist([this] { probe(); });
      }
    } catch (...) {
      const std::lock_guard lock(mutex_);
      error_ = std::current_exception();
    }
    tell({}, {});
  }

  void probe() {
    auto latest = handle->offsets(count_, RD_KAFKA_OFFSET_END);
    tell(Clock::now() + Link::kQuietFor, std::move(latest));
    link.up();
    if (reading.content == Content::feed || reading.stop_at_end) return;
    if (Clock::now() - counted_ < kCountPartitionsEvery) return;
    counted_ = Clock::now();
    // Time may have passed a new partition by, and to ignore it would lose its rows unseen.
    if (const int count = handle->count_partitions(); count > count_) {
      link.fail(fmt::format("the topic grew from {} to {} partitions; start again to read them all",
                            count_, count));
    }
  }

  void tell(Clock::time_point heard_until, std::vector<std::uint64_t> latest_ends) {
    const std::lock_guard lock(mutex_);
    heard_until_ = heard_until;
    latest_ends_ = std::move(latest_ends);
    for (const Bell& bell : bells) bell.ring();
  }

  int count_ = 0;
  Clock::time_point counted_ = Clock::now();
  std::mutex mutex_;
  Clock::time_point heard_until_;
  std::vector<std::uint64_t> latest_ends_;
  std::exception_ptr error_;
  std::thread watcher_;
};

class Partition final : public Consumer {
 public:
  Partition(std::shared_ptr<Topic> topic, int number)
      : topic_(std::move(topic)), number_(number), position_(topic_->firsts[number]) {}

  ~Partition() override {
    if (queue_) rd_kafka_consume_stop(topic_->handle->topic(), number_);
  }

  State next(Message& message) override {
    for (bool cleared = false;;) {
      if (is_past_end(position_)) return State::ended;
      if (!queue_) start();
      const Owned<rd_kafka_message_t, rd_kafka_message_destroy> got(
          rd_kafka_consume_queue(queue_.get(), 0));
      if (got) {
        if (accept(*got, message)) return State::message;
      } else if (!std::exchange(cleared, true)) {
        topic_->bells[number_].clear();  // and look again, for one that came just before
      } else {
        return topic_->is_quiet(number_, position_) ? State::quiet : State::behind;
      }
    }
  }

  int descriptor() const override { return topic_->bells[number_].descriptor(); }
  std::optional<std::uint64_t> position() const override { return position_; }

  void start_at(std::uint64_t position) override {
    topic_->link.check_position(position, topic_->firsts[number_], topic_->ends[number_],
                                fmt::format("in partition {}, offset", number_));
    start_ = static_cast<std::int64_t>(position_ = position);
  }

 private:
  bool is_past_end(std::uint64_t offset) const {
    return topic_->reading.stop_at_end && offset >= topic_->ends[number_];
  }

  void start() {
    static constexpr std::uint64_t kRing = 1;
    queue_.reset(rd_kafka_queue_new(topic_->handle->get()));
    rd_kafka_queue_io_event_enable(queue_.get(), descriptor(), &kRing, sizeof(kRing));
    if (rd_kafka_consume_start_queue(topic_->handle->topic(), number_, start_, queue_.get()) != 0) {
      queue_.reset();
      topic_->link.fail(rd_kafka_err2str(rd_kafka_last_error()));
    }
  }

  bool accept(const rd_kafka_message_t& got, Message& message) {
    const auto offset = static_cast<std::uint64_t>(got.offset);
    if (got.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      position_ = std::max(position_, offset);  // past the markers that end transactions
      return false;
    }
    if (got.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      check_error(got);
      return false;
    }
    if (offset < position_ && topic_->reading.content == Content::rows) return false;
    if (is_past_end(offset)) {
      position_ = offset;
      return false;
    }
    position_ = offset + 1;
    message.number = offset;
    message.topic = topic_->link.address().topic;
    message.bytes.assign(static_cast<const char*>(got.payload), got.len);
    if (topic_->reading.content == Content::feed) message.mark = mark_of(got);
    return true;
  }

  static std::string mark_of(const rd_kafka_message_t& got) {
    rd_kafka_headers_t* headers = nullptr;
    const void* value = nullptr;
    std::size_t size = 0;
    if (rd_kafka_message_headers(&got, &headers) == RD_KAFKA_RESP_ERR_NO_ERROR) {
      rd_kafka_header_get_last(headers, kKafkaMark, &value, &size);
    }
    return value == nullptr ? "" : std::string(static_cast<const char*>(value), size);
  }

  void check_error(const rd_kafka_message_t& got) {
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
        if (std::exchange(last_error_, got.err) != got.err)
          topic_->link.say(text + "; trying again");
    }
  }

  std::shared_ptr<Topic> topic_;
  int number_;
  std::uint64_t position_;
  // Until it is given, the oldest is wanted, even if that has moved on since the survey.
  std::int64_t start_ = RD_KAFKA_OFFSET_BEGINNING;
  rd_kafka_resp_err_t last_error_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue_;
};

}  // namespace

std::vector<std::unique_ptr<Consumer>> consume_kafka(const BusAddress& address, const Host& host,
                                                     const Reading& reading) {
  const auto topic = std::make_shared<Topic>(address, host, reading);
  topic->link.await_topic(reading, "topic of that name", [&] { return topic->survey(); });
  topic->start_watching();
  std::vector<std::unique_ptr<Consumer>> partitions(topic->ends.size());
  for (std::size_t number = 0; number < partitions.size(); ++number) {
    partitions[number] = std::make_unique<Partition>(topic, number);
  }
  return partitions;
}

std::optional<Message> last_in_kafka(const BusAddress& address, const Host& host) {
  const auto topic = std::make_shared<Topic>(address, host, Reading{Content::feed, true});
  if (!topic->link.persist([&] { return topic->survey(); }) || topic->firsts == topic->ends) {
    return std::nullopt;
  }
  topic->start_watching();
  Partition partition(topic, 0);
  partition.start_at(topic->ends[0] - 1);
  for (Message message;;) {
    const Consumer::State state = partition.next(message);
    if (state == Consumer::State::message) return message;
    if (state == Consumer::State::ended) return std::nullopt;
    pollfd readable{partition.descriptor(), POLLIN, 0};
    ::poll(&readable, 1, -1);
  }
}

}  // namespace hw::connectors
