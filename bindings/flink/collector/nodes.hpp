// Ancestry as a job encodes it. docs/flink-internals.md gives the bytes.

#pragma once

#include <cstdint>
#include <headwater/rows.hpp>
#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>
#include <variant>
#include <vector>

namespace hw::flink {

class MalformedNodes : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Nothing for a Flink timestamp that is absent, or outside the years that a feed has.
std::optional<headwater::Time> time_of(std::int64_t milliseconds);

struct InputKey {
  std::uint32_t stream = 0;
  std::uint32_t partition = 0;
  std::uint64_t number = 0;

  bool operator==(const InputKey&) const = default;

  struct Hash {
    std::size_t operator()(const InputKey& key) const noexcept {
      return (std::uint64_t{key.stream} << 32 | key.partition) * 0x9E3779B97F4A7C15 + key.number;
    }
  };
};

// In order of how little is promised.
enum class Promise : std::uint8_t { exact, superset, partial };

struct InputNode {
  InputKey key;
  std::optional<headwater::Time> time;
  std::string_view cells;
};

// A step or a result.
struct StepNode {
  std::uint32_t stream = 0;
  std::optional<headwater::Time> time;
  std::uint64_t id = 0;
  std::string_view cells;
  std::string_view parents;
};

struct CaveatNode {
  Promise promise = Promise::partial;
  std::string_view operator_name;
  std::string_view reason;
};

// Nodes that an operator keeps together. It means nothing to an explanation.
struct GroupNode {
  std::string_view nodes;
};

using Node = std::variant<InputNode, StepNode, CaveatNode, GroupNode>;

// Takes the first node off `nodes`, and borrows from them. Both functions throw MalformedNodes.
Node take_node(std::string_view& nodes);
// Appends a row's cells. No bytes stand for a row of NULLs.
void read_cells(std::string_view cells, std::span<const headwater_type> types,
                std::vector<headwater::Value>& row);

}  // namespace hw::flink
