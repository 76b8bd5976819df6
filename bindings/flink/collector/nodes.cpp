#include "bindings/flink/collector/nodes.hpp"

#include <cstring>
#include <utility>

#include "runtime/base/time.hpp"

namespace hw::flink {
namespace {

enum class Tag : std::uint32_t { input = 1, step, caveat, group };

class Bytes {
 public:
  explicit Bytes(std::string_view all) : rest_(all) {}

  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw MalformedNodes("a node is cut short");
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }
  template <class Number>
  Number fixed() {
    Number number;
    const std::string_view bytes = take(sizeof number);
    std::memcpy(&number, bytes.data(), bytes.size());
    return number;
  }
  std::uint64_t varint() {
    std::uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = fixed<std::uint8_t>();
      number |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return number;
    }
    throw MalformedNodes("a number is too long");
  }
  std::int64_t zigzag() {
    const std::uint64_t number = varint();
    return static_cast<std::int64_t>((number >> 1) ^ -(number & 1));
  }
  std::string_view text() { return take(varint()); }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

headwater::Value read_cell(headwater_type type, Bytes& bytes) {
  switch (type) {
    case HEADWATER_BOOLEAN:
      return bytes.fixed<std::uint8_t>() != 0;
    case HEADWATER_BIGINT:
      return bytes.zigzag();
    case HEADWATER_DOUBLE:
      return bytes.fixed<double>();
    case HEADWATER_TEXT:
      return bytes.text();
    case HEADWATER_BYTEA:
      return headwater::Bytes{bytes.text()};
    case HEADWATER_TIMESTAMP:
      return headwater::Time(headwater::Duration(bytes.zigzag()));
    default:
      throw MalformedNodes("a column is of no known type");
  }
}

}  // namespace

std::optional<headwater::Time> time_of(std::int64_t milliseconds) {
  if (milliseconds < kEarliestTime / 1000 || milliseconds > kLatestTime / 1000) return std::nullopt;
  return headwater::Time(std::chrono::milliseconds(milliseconds));
}

Node take_node(std::string_view& nodes) {
  Bytes all(nodes);
  const auto header = all.fixed<std::uint32_t>();
  Bytes body(all.take(header >> 3));
  nodes = all.rest();
  switch (static_cast<Tag>(header & 7)) {
    case Tag::input: {
      InputNode input;
      input.key.stream = body.fixed<std::uint32_t>();
      input.time = time_of(body.fixed<std::int64_t>());
      input.key.partition = static_cast<std::uint32_t>(body.varint());
      input.key.number = body.varint();
      input.cells = body.rest();
      return input;
    }
    case Tag::step: {
      StepNode step;
      body.fixed<std::uint32_t>();  // its count of inputs
      step.stream = body.fixed<std::uint32_t>();
      step.time = time_of(body.fixed<std::int64_t>());
      step.id = body.fixed<std::uint64_t>();
      step.cells = body.take(body.fixed<std::uint32_t>());
      step.parents = body.rest();
      return step;
    }
    case Tag::caveat: {
      const auto promise = std::min(body.fixed<Promise>(), Promise::partial);
      return CaveatNode{promise, body.text(), body.text()};
    }
    case Tag::group:
      body.fixed<std::uint32_t>();  // its count of inputs
      return GroupNode{body.rest()};
  }
  throw MalformedNodes("a node is of no known kind");
}

void read_cells(std::string_view cells, std::span<const headwater_type> types,
                std::vector<headwater::Value>& row) {
  if (cells.empty()) return row.resize(row.size() + types.size());
  Bytes bytes(cells);
  const std::string_view nulls = bytes.take((types.size() + 7) / 8);
  for (std::size_t column = 0; column < types.size(); ++column) {
    const bool is_null = (nulls[column / 8] >> column % 8 & 1) != 0;
    row.push_back(is_null ? headwater::Value() : read_cell(types[column], bytes));
  }
}

}  // namespace hw::flink
