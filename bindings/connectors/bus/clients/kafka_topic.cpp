#include "bindings/connectors/bus/clients/kafka_topic.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "bindings/connectors/base/failure.hpp"

namespace hw::connectors {
namespace {

using namespace std::chrono_literals;

constexpr auto kProbeEvery = 500ms;
constexpr auto kLeastBetweenProbes = 20ms;
constexpr auto kLongestOutOfSight = 3s;
constexpr auto kPollEvery = 50ms;

// A partition that was just made has no leader for a moment, which is not worth a message.
void await_leaders(Link& link, const std::function<void()>& ask) {
  for (const auto patience = Link::Clock::now() + 2s;; link.sleep(50ms)) {
    try {
      return ask();
    } catch (const Unreachable&) {
      if (Link::Clock::now() > patience) throw;
    }
  }
}

}  // namespace

KafkaTopic::KafkaTopic(const BusAddress& address, const Host& host, const Reading& reading)
    : link(address, host),
      reading(reading),
      reader(kafka_reader(link, reading.content)),
      asker_(kafka_asker(link)) {
  if (!reading.options.group.empty()) group_.emplace(link, *asker_, reading.options.group);
}

KafkaTopic::~KafkaTopic() {
  link.close();
  probe_soon();
  if (watcher_.joinable()) watcher_.join();
  if (group_) group_->finish();
}

bool KafkaTopic::survey() {
  int count = reader->count_partitions();
  link.up();
  if (count == 0) return false;
  if (reading.content == Content::feed) count = 1;
  extents_.assign(count, {});
  await_leaders(link, [&] {
    const auto firsts = asker_->offsets(count, RD_KAFKA_OFFSET_BEGINNING);
    ends_ = asker_->offsets(count, RD_KAFKA_OFFSET_END);
    for (int number = 0; number < count; ++number)
      extents_[number] = {firsts[number], ends_[number]};
  });
  if (reading.content == Content::rows) {
    if (const auto policy = asker_->topic_setting("cleanup.policy")) {
      is_compacted_ = policy->find("compact") != std::string::npos;
    }
    choose_starts();
  }
  bells_.resize(taken_ = count);
  return true;
}

void KafkaTopic::choose_starts() {
  const TopicStart& start = reading.options.start;
  const int count = static_cast<int>(extents_.size());
  if (!start.offsets.empty() && start.offsets.rbegin()->first >= count) {
    link.fail(fmt::format("--start-at names partition {}, but the last is {}",
                          start.offsets.rbegin()->first, count - 1));
  }
  std::vector<std::uint64_t> by_time;
  // Kafka has milliseconds, and takes a negative time for a special offset.
  if (start.time)
    by_time = asker_->offsets(count, std::max<std::int64_t>(*start.time + 999, 0) / 1000);
  for (int number = 0; number < count; ++number) {
    Extent& extent = extents_[number];
    extent.start = start.offset_in(number);
    if (start.is_newest) extent.start = extent.end;
    if (start.time) extent.start = std::min(by_time[number], extent.end);
  }
}

void KafkaTopic::start_watching() {
  watcher_ = std::thread([this] { watch(); });
}

const Bell& KafkaTopic::bell(int partition) {
  const std::lock_guard lock(mutex_);
  return bells_[partition];
}

bool KafkaTopic::is_quiet(int partition, std::uint64_t position) {
  const std::lock_guard lock(mutex_);
  if (error_) std::rethrow_exception(error_);
  return Clock::now() < heard_until_ && position >= ends_[partition];
}

std::uint64_t KafkaTopic::known_end(int partition) {
  const std::lock_guard lock(mutex_);
  return ends_[partition];
}

std::uint64_t KafkaTopic::readable_end(int partition) {
  if (!may_grow()) return UINT64_MAX;
  const std::lock_guard lock(mutex_);
  if (error_) std::rethrow_exception(error_);
  return ends_[partition];
}

void KafkaTopic::probe_soon() {
  const std::lock_guard lock(mutex_);
  wants_probe_ = true;
  is_wanted_.notify_one();
}

void KafkaTopic::fetch_soon(std::vector<KafkaMessage> spent) {
  const std::lock_guard lock(mutex_);
  wants_fetch_ = true;
  // If the thread is held up, the caller frees them after all.
  if (spent_.empty()) spent_.swap(spent);
  is_wanted_.notify_one();
}

std::vector<int> KafkaTopic::take_new_partitions() {
  const std::lock_guard lock(mutex_);
  std::vector<int> numbers;
  while (taken_ < bells_.size()) numbers.push_back(static_cast<int>(taken_++));
  wants_probe_ |= !numbers.empty();
  return numbers;
}

void KafkaTopic::commit(int partition, std::uint64_t offset) {
  if (group_) group_->commit(partition, offset);
}

void KafkaTopic::watch() {
  try {
    for (bool has_lapsed = false;;) {
      link.persist([&] {
        try {
          if (!has_lapsed) await_next_probe();
          probe();
          has_lapsed = false;
        } catch (const Unreachable&) {
          has_lapsed = true;
          ++lapses_;
          throw;
        }
      });
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    error_ = std::current_exception();
    ring_all();
  }
}

void KafkaTopic::await_next_probe() {
  for (const auto start = Clock::now(); !link.is_closed();) {
    if (group_) group_->serve({});
    const bool has_trouble = reader->poll({});
    asker_->poll({});
    std::unique_lock lock(mutex_);
    if (has_trouble) {
      heard_until_ = {};
      ring_all();
    }
    const auto due = start + (wants_probe_ ? kLeastBetweenProbes : kProbeEvery);
    if (Clock::now() >= due) {
      wants_probe_ = false;
      return;
    }
    if (std::exchange(wants_fetch_, false)) {
      const std::vector<KafkaMessage> spent = std::exchange(spent_, {});
      lock.unlock();
      reader->offsets(static_cast<int>(ends_.size()), RD_KAFKA_OFFSET_END);
    } else {
      is_wanted_.wait_until(lock, std::min(due, Clock::now() + kPollEvery));
    }
  }
  throw Interrupted("closed");
}

// The ends are asked for first: all that lies before them is older than what the count misses.
void KafkaTopic::probe() {
  const int known = static_cast<int>(ends_.size());
  std::vector<std::uint64_t> ends = asker_->offsets(known, RD_KAFKA_OFFSET_END);
  const int count = may_grow() ? asker_->count_partitions() : known;
  if (count > known) {
    await_leaders(link, [&] {
      if (reader->count_partitions() < count) throw Unreachable("a broker lacks new partitions");
      asker_->offsets(count, RD_KAFKA_OFFSET_END);
    });
  }
  link.up();

  const std::lock_guard lock(mutex_);
  const bool was_away = Clock::now() - std::exchange(probed_, Clock::now()) > kLongestOutOfSight;
  if (was_away || !std::ranges::equal(ends, ends_, std::greater_equal())) ++lapses_;
  if (count > known) {
    bells_.resize(count);
    ends_.resize(count);
  }
  const bool reads_all = taken_ == bells_.size();
  if (reads_all) ends_ = std::move(ends);
  heard_until_ = reads_all ? Clock::now() + Link::kQuietFor : Clock::time_point();
  ring_all();
}

void KafkaTopic::ring_all() {
  for (const Bell& bell : bells_) bell.ring();
}

}  // namespace hw::connectors
