#pragma once

#include <headwater.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "bindings/connectors/rows/number_parser.hpp"
#include "runtime/base/time.hpp"

namespace hw::connectors {

// Finds the narrowest type that reads every cell of a column.
class ColumnGuess {
 public:
  explicit ColumnGuess(std::string field) : field_(std::move(field)) {}

  void add(std::string_view cell, NumberParser& numbers);

  const std::string& field() const { return field_; }
  headwater_type type() const;
  // The cells that are not NULL, and the first of them.
  std::uint64_t count() const { return count_; }
  const std::string& example() const { return example_; }
  // A spelling of NULL that it met, besides the empty cell.
  const std::string& null_text() const { return null_text_; }

  // Of a TIMESTAMP column.
  std::int64_t latest() const { return latest_; }
  std::int64_t disorder() const { return disorder_; }

 private:
  std::string field_;
  std::string example_;
  std::string null_text_;
  std::uint64_t count_ = 0;
  bool booleans_ = true;
  bool integers_ = true;
  bool reals_ = true;
  bool times_ = true;
  std::int64_t latest_ = kEarliestTime;
  std::int64_t disorder_ = 0;
};

}  // namespace hw::connectors
