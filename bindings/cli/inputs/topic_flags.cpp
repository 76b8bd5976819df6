#include "bindings/cli/inputs/topic_flags.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>

#include "bindings/cli/inputs/input_options.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/time/time_parser.hpp"

namespace hw::cli {
namespace {

template <class Number>
bool parse_number(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return end == text.end() && error == std::errc() && is_digit(text.front());
}

// OFFSET, or PARTITION:OFFSET joined by commas.
bool parse_offsets(std::string_view text, std::map<int, std::uint64_t>& offsets) {
  for (std::size_t start = 0; start <= text.size();) {
    const std::string_view item = text.substr(start, text.find(',', start) - start);
    const std::size_t colon = item.find(':');
    int partition = TopicStart::kEveryPartition;
    std::uint64_t offset = 0;
    if (colon != std::string_view::npos && !parse_number(item.substr(0, colon), partition)) {
      return false;
    }
    if (!parse_number(item.substr(colon + 1), offset)) return false;
    if (!offsets.emplace(partition, offset).second) return false;
    start += item.size() + 1;
  }
  return true;
}

TopicStart parse_start(std::string_view text) {
  if (text == "oldest") return {};
  if (text == "newest") return {.is_newest = true};
  if (TopicStart start; parse_offsets(text, start.offsets)) return start;
  const auto time = parse_plain_time(text);
  if (!time) {
    refuse(
        "--start-at must be oldest, newest, an offset, offsets such as 0:120,1:98, or a time such "
        "as 2024-03-01T06:00:00Z; not {}",
        excerpt(text));
  }
  if (std::chrono::microseconds(*time) > std::chrono::floor<std::chrono::microseconds>(
                                             std::chrono::system_clock::now().time_since_epoch())) {
    refuse("--start-at {} is in the future", format_time(*time));
  }
  return {.time = time};
}

}  // namespace

TopicOptions topic_options(const TopicFlags& flags, const std::vector<Table>& tables,
                           const Table& table) {
  TopicOptions options{.stop_at_end = true, .schema_registry = flags.schema_registry};
  if (table.is_lookup()) {
    for (const std::string& value : flags.start_at) {
      if (value.find('=') != std::string::npos && value_for({value}, "--start-at", tables, table)) {
        refuse("--start-at {}: a lookup table is read whole", value);
      }
    }
    return options;
  }
  options.stop_at_end = flags.stop_at_end;
  options.group = flags.group;
  if (const auto start = value_for(flags.start_at, "--start-at", tables, table)) {
    options.start = parse_start(*start);
  }
  options.stop_time = parse_plain_time(flags.stop_at);
  if (!flags.stop_at.empty() && !options.stop_time) {
    refuse("--stop-at {} is not a time, such as 2024-03-01T06:00:00Z", excerpt(flags.stop_at));
  }
  if (options.stop_time && options.start.time >= options.stop_time) {
    refuse("--start-at must be earlier than --stop-at");
  }
  return options;
}

}  // namespace hw::cli
