#include <algorithm>
#include <sstream>
#include <utility>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/bus/clients/inbox.hpp"
#include "bindings/connectors/bus/clients/nats_pull.hpp"

namespace hw::connectors {
namespace {

using Clock = Link::Clock;
using Stream = NatsConnection::Stream;

// A reader that had everything this recently is taken to have been sent all that has expired since.
constexpr std::chrono::seconds kCaughtUpFor{2};
constexpr std::size_t kInboxBytes = 4 << 20;
constexpr std::size_t kMostGathered = 1024;
constexpr std::chrono::milliseconds kGatherFor{2};
constexpr std::string_view kUnit = "sequence number";

// Which stream has been read. A restored backup has a new time of creation, but the same messages.
struct StreamIdentity {
  std::int64_t created = 0;
  std::uint64_t sequence = 0;  // these two of the last message read, if any
  std::int64_t time = 0;
};

class NatsConsumer final : public Consumer {
 public:
  NatsConsumer(const BusAddress& address, const Host& host, Reading reading)
      : link_(address, host), reading_(std::move(reading)) {
    link_.await_topic(reading_, "JetStream stream that covers the subject",
                      [this] { return survey(); });
    inbox_.set_position(next_ > 0 ? next_ : at_start_.first);
  }

  ~NatsConsumer() override {
    link_.close();
    inbox_.close();
    if (worker_.joinable()) worker_.join();
  }

  State next(Message& message) override {
    if (!worker_.joinable()) worker_ = std::thread([this, read = given_] { work(read); });
    const State state = inbox_.take(message);
    if (state == State::message) {
      given_ = {given_.created, message.number, message.time.value_or(0)};
      ++count_given_;
    }
    return state;
  }

  int descriptor() const override { return inbox_.descriptor(); }
  // Sequence numbers would also count the messages of the stream's other subjects.
  BusStatus status() const override {
    const std::uint64_t known = count_known_;
    return {!link_.is_down(), known - std::min(known, count_given_)};
  }
  std::optional<std::uint64_t> position() const override { return inbox_.position(); }
  std::string identity() const override {
    return fmt::format("{} {} {}", given_.created, given_.sequence, given_.time);
  }

  void start_at(std::uint64_t position, const std::string& identity) override {
    next_ = position;
    std::istringstream words(identity);
    if (StreamIdentity read; words >> read.created >> read.sequence >> read.time) {
      if (read.created != at_start_.created) {
        link_.persist([&] {
          NatsConnection connection(link_);
          check_identity(connection, find_stream(connection), read);
        });
      }
      given_ = {at_start_.created, read.sequence, read.time};
    }
    check_kept(at_start_);
    inbox_.set_position(position);
  }

  // A key-value bucket, whose subjects are its keys.
  bool is_compacted() const override { return is_bucket_; }

 private:
  bool survey() {
    NatsConnection connection(link_);
    if (!connection.find_stream()) return false;
    at_start_ = connection.describe_stream();
    if (!at_start_.keeps_what_is_read) {
      link_.fail(fmt::format(
          "the stream {} has interest or work-queue retention, so reading a message would delete "
          "it; read a stream with limits retention",
          connection.stream()));
    }
    given_.created = at_start_.created;
    const TopicStart& start = reading_.options.start;
    if (start.offsets.upper_bound(0) != start.offsets.end()) {
      link_.fail("--start-at names partitions, but a stream has none");
    }
    if (const auto sequence = start.offset_in(0)) {
      next_ = std::max<std::uint64_t>(*sequence, 1);
      link_.check_position(next_, at_start_.first, at_start_.end, kUnit);
    }
    if (start.is_newest) next_ = at_start_.end;
    if (start.time)
      next_ = std::clamp(first_at(connection, *start.time), at_start_.first, at_start_.end);
    return true;
  }

  // The library misspells fractions of a second, so this reads on from the whole second.
  std::uint64_t first_at(NatsConnection& connection, std::int64_t time) {
    NatsPull pull(connection, link_, {.second = std::max<std::int64_t>(time / 1'000'000, 1)});
    std::uint64_t first = pull.first();
    while (first < at_start_.end && !pull.is_caught_up()) {
      pull.request();
      while (const auto got = pull.next()) {
        if (got->time >= time) return got->sequence;
        first = got->sequence + 1;
      }
    }
    return first;
  }

  static Stream find_stream(NatsConnection& connection) {
    if (!connection.find_stream()) throw Unreachable("the stream is gone");
    return connection.describe_stream();
  }

  void check_identity(NatsConnection& connection, const Stream& stream,
                      const StreamIdentity& read) {
    if (stream.created == read.created || reading_.content == Content::feed) return;
    if (next_ <= stream.first) return;  // so nothing would be skipped
    const bool may_have_it = read.sequence > 0 && read.sequence < stream.end;
    const NatsMessage same = may_have_it ? connection.message_at(read.sequence) : nullptr;
    if (same && natsMsg_GetTime(same.get()) / 1000 == read.time) return;
    link_.fail_as_replaced(fmt::format("{} is not the stream that was read", connection.stream()));
  }

  // Fails if messages that are yet to be read may be gone.
  void check_kept(const Stream& stream) {
    if (is_bucket_ && next_ < stream.first) {
      if (!reading_.is_lookup && !std::exchange(has_told_of_gap_, true)) {
        link_.say("later values have replaced rows that were not read");
      }
      return;
    }
    link_.check_position(next_, stream.first, stream.end, kUnit);
  }

  void work(StreamIdentity read) {
    try {
      link_.persist([&] {
        try {
          follow(read);
        } catch (const Unreachable&) {
          hand_over();
          inbox_.doubt_quiet();
          throw;
        }
      });
      inbox_.end();
    } catch (...) {
      hand_over();
      inbox_.fail(std::current_exception());
    }
  }

  bool has_ended() const {
    return link_.is_closed() ||
           (reading_.options.stop_at_end && std::max(next_, at_start_.first) >= at_start_.end);
  }

  void follow(StreamIdentity& read) {
    NatsConnection connection(link_);
    const Stream stream = find_stream(connection);
    check_identity(connection, stream, read);
    read.created = stream.created;
    caught_up_until_ = {};
    check_position(stream);
    std::uint64_t earlier_end = 0;
    for (NatsPull pull(connection, link_, {next_}); !has_ended();) {
      const bool any = drain(connection, pull, read);
      if (has_ended()) return;
      if (any && Clock::now() >= caught_up_until_) continue;  // a backlog's gaps are checked as met
      const Stream now = connection.describe_stream();
      check_position(now);
      const std::uint64_t settled_end = std::exchange(earlier_end, now.end);
      if (any || !pull.is_caught_up()) continue;
      if (reading_.options.stop_at_end) return;
      // Past other subjects' messages, so that their expiry is not taken for a loss. The server
      // counts a new message for a consumer a moment after storing it, hence the earlier end.
      next_ = std::max({next_, settled_end, now.first});
      caught_up_until_ = Clock::now() + kCaughtUpFor;
      count_known_ = count_received_;
      inbox_.confirm_quiet(next_);
    }
  }

  // Returns whether there was any message.
  bool drain(NatsConnection& connection, NatsPull& pull, StreamIdentity& read) {
    bool any = false;
    pull.request();
    while (!has_ended()) {
      const std::optional<NatsPull::Delivered> got = pull.next();
      if (!got) break;
      any = true;
      if (got->sequence < next_) continue;
      // The server passes over other subjects' messages and deleted ones alike.
      if (got->sequence > next_ && !is_sure_of_gaps() && pull.is_news()) {
        check_position(connection.describe_stream());
      }
      if (got->pending == 0) caught_up_until_ = Clock::now() + kCaughtUpFor;
      next_ = got->sequence + 1;
      read = {read.created, got->sequence, got->time};
      if (!reading_.options.stop_at_end || next_ <= at_start_.end) {
        gathered_.push_back(message_of(*got));
        count_known_.store(++count_received_ + got->pending, std::memory_order_relaxed);
      }
      const bool has_next = pull.has_next();
      if (!has_next || gathered_.size() >= kMostGathered) hand_over();
      // More are on their way, and to be woken for each would cost more than reading it.
      if (!has_next && got->pending > 0) std::this_thread::sleep_for(kGatherFor);
    }
    hand_over();
    return any;
  }

  void hand_over() {
    inbox_.put(gathered_);
    gathered_.clear();
  }

  Message message_of(const NatsPull::Delivered& got) const {
    natsMsg* const source = got.message.get();
    Message message{.bytes = std::string(bytes_of(source)),
                    .topic = natsMsg_GetSubject(source),
                    .number = got.sequence,
                    .time = got.time};
    if (reading_.content == Content::feed) message.mark = header_of(source, kNatsMark);
    if (reading_.wants_headers) message.headers = headers_of(source);
    if (is_bucket_) message.key = message.topic;
    message.is_tombstone =
        message.bytes.empty() && (!header_of(source, "KV-Operation").empty() ||
                                  !header_of(source, "Nats-Marker-Reason").empty());
    return message;
  }

  // Whether what the server has passed over can be taken for other subjects' messages.
  bool is_sure_of_gaps() const {
    return at_start_.has_other_subjects && Clock::now() < caught_up_until_;
  }

  void check_position(const Stream& stream) {
    if (next_ == 0 || has_ended()) return;
    if (reading_.content == Content::rows && !is_sure_of_gaps()) check_kept(stream);
    if (reading_.content == Content::feed && next_ > stream.end) next_ = 0;
  }

  Link link_;
  const Reading reading_;
  const bool is_bucket_ = link_.address().topic.starts_with("$KV.");
  Stream at_start_;
  StreamIdentity given_;
  Inbox inbox_{kInboxBytes};
  std::uint64_t count_given_ = 0;
  std::atomic<std::uint64_t> count_known_ = 0;  // those received, and those that the server has yet

  // The worker's, once it has started.
  std::uint64_t next_ = 0;  // 0 while the oldest message is wanted
  std::vector<Message> gathered_;
  std::uint64_t count_received_ = 0;
  Clock::time_point caught_up_until_;
  bool has_told_of_gap_ = false;
  std::thread worker_;
};

}  // namespace

std::unique_ptr<Consumer> consume_nats(const BusAddress& address, const Host& host,
                                       const Reading& reading) {
  return std::make_unique<NatsConsumer>(address, host, reading);
}

}  // namespace hw::connectors
