#include "bindings/connectors/bus/clients/kafka_group.hpp"

#include <span>
#include <utility>

#include "bindings/connectors/base/failure.hpp"

namespace hw::connectors {
namespace {

using namespace std::chrono_literals;

constexpr auto kRetryAfter = 500ms;
constexpr auto kLongestFinish = 5s;

rd_kafka_resp_err_t error_in(rd_kafka_event_t& answer) {
  if (const auto error = rd_kafka_event_error(&answer)) return error;
  std::size_t count = 0;
  const auto* groups = rd_kafka_AlterConsumerGroupOffsets_result_groups(
      rd_kafka_event_AlterConsumerGroupOffsets_result(&answer), &count);
  for (const rd_kafka_group_result_t* group : std::span(groups, count)) {
    if (const auto* error = rd_kafka_group_result_error(group)) return rd_kafka_error_code(error);
    const auto* list = rd_kafka_group_result_partitions(group);
    for (const auto& partition : std::span(list->elems, list->cnt)) {
      if (partition.err != RD_KAFKA_RESP_ERR_NO_ERROR) return partition.err;
    }
  }
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

// A broker gives these while it sets a group up.
bool passes_soon(rd_kafka_resp_err_t error) {
  return error == RD_KAFKA_RESP_ERR_COORDINATOR_LOAD_IN_PROGRESS ||
         error == RD_KAFKA_RESP_ERR_COORDINATOR_NOT_AVAILABLE ||
         error == RD_KAFKA_RESP_ERR_NOT_COORDINATOR;
}

}  // namespace

KafkaGroup::KafkaGroup(Link& link, KafkaHandle& handle, std::string name)
    : link_(link),
      handle_(handle),
      name_(std::move(name)),
      answers_(rd_kafka_queue_new(handle.get())) {}

void KafkaGroup::commit(int partition, std::uint64_t offset) {
  const std::lock_guard lock(mutex_);
  wanted_[partition] = offset;
}

bool KafkaGroup::serve(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  const Offsets wanted = wanted_;
  lock.unlock();
  if (!sent_ && wanted == stored_) return true;
  if (!sent_ && Link::Clock::now() >= not_before_) send(wanted);
  const KafkaEvent answer(rd_kafka_queue_poll(answers_.get(), static_cast<int>(timeout.count())));
  if (answer) take_answer(*answer);
  return !sent_ && wanted == stored_;
}

void KafkaGroup::finish() {
  for (const auto limit = Link::Clock::now() + kLongestFinish; !serve(50ms);) {
    if (Link::Clock::now() < limit) continue;
    return link_.say(fmt::format("the group {} does not have the last offsets", name_));
  }
}

void KafkaGroup::send(const Offsets& offsets) {
  const KafkaPartitions list(rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  for (const auto& [partition, offset] : offsets) {
    rd_kafka_topic_partition_list_add(list.get(), link_.address().topic.c_str(), partition)
        ->offset = static_cast<std::int64_t>(offset);
  }
  const Owned<rd_kafka_AlterConsumerGroupOffsets_t, rd_kafka_AlterConsumerGroupOffsets_destroy>
      request(rd_kafka_AlterConsumerGroupOffsets_new(name_.c_str(), list.get()));
  auto* requests = request.get();
  rd_kafka_AlterConsumerGroupOffsets(handle_.get(), &requests, 1, nullptr, answers_.get());
  sent_ = offsets;
}

void KafkaGroup::take_answer(rd_kafka_event_t& answer) {
  const rd_kafka_resp_err_t error = error_in(answer);
  const Offsets sent = std::exchange(sent_, std::nullopt).value_or(Offsets());
  const bool is_news = std::exchange(last_error_, error) != error;
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    stored_ = sent;
    return;
  }
  not_before_ = Link::Clock::now() + kRetryAfter;
  if (!is_news || passes_soon(error)) return;
  link_.say(fmt::format("cannot commit offsets to the group {}: {}; trying again", name_,
                        error == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID
                            ? "other consumers are its members"
                            : rd_kafka_err2str(error)));
}

}  // namespace hw::connectors
