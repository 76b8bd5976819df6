#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace hw::connectors {

// Where reading begins. With nothing set, it is the oldest message.
struct TopicStart {
  static constexpr int kEveryPartition = -1;

  bool is_oldest() const { return !is_newest && !time && offsets.empty(); }
  std::optional<std::uint64_t> offset_in(int partition) const {
    for (const int key : {partition, kEveryPartition}) {
      if (const auto found = offsets.find(key); found != offsets.end()) return found->second;
    }
    return std::nullopt;
  }

  bool is_newest = false;
  std::optional<std::int64_t> time;  // in microseconds, as the bus has it for its messages
  std::map<int, std::uint64_t> offsets;
};

// Which messages of a topic are read, and how.
struct TopicOptions {
  bool stop_at_end = false;  // at what the topic holds when it is opened
  std::optional<std::int64_t> stop_time;
  TopicStart start;
  std::string group;            // Kafka's consumer group, which is told of checkpoints
  std::string schema_registry;  // its URL
};

}  // namespace hw::connectors
