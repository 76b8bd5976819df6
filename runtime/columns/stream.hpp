#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/base/decimal.hpp"
#include "runtime/columns/value.hpp"

namespace hw {

inline constexpr std::size_t kMaxColumns = 1000;
inline constexpr std::size_t kMaxStreams = 10'000;
inline constexpr std::size_t kMaxRowBytes = std::size_t{16} << 20;  // of text and bytes

struct Field {
  std::string name;
  Type type;
  Digits digits{};  // of a decimal

  // As SQL spells it.
  std::string type_text() const {
    return type == Type::decimal ? digits.name() : std::string(type_name(type));
  }
  bool operator==(const Field&) const = default;
};

// Numbered as in the C ABI and on the wire.
enum class StreamKind : std::uint32_t { table = 1, view, output };
enum class Reason : std::uint32_t { late = 1, future, malformed, error };

// A table or a view. Its name is unique in its query, and has no '.' or ':', as ids use them.
struct Stream {
  std::uint32_t index = 0;  // its place among the run's streams
  std::string name;
  StreamKind kind = StreamKind::table;
  std::vector<Field> columns;
  std::int32_t time_column = -1;  // a table's event time; a lookup table has none

  bool operator==(const Stream&) const = default;
};

struct InputId {
  std::uint32_t stream = 0;
  std::uint32_t partition = 0;
  std::uint64_t number = 0;

  auto operator<=>(const InputId&) const = default;
};

}  // namespace hw
