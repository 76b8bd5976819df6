#pragma once

#include <cstdint>
#include <span>

#include "runtime/columns/columns.hpp"

// The order of ORDER BY.
namespace hw {

struct SortKey {
  std::size_t column = 0;
  bool descends = false;
  bool nulls_first = false;

  bool operator==(const SortKey&) const = default;
};

// Of two values of one type, neither of them NULL.
bool sql_less(const Value& left, const Value& right);

// Below zero if row `a` comes first, and zero if the two are peers.
int compare_rows(Views columns, std::span<const SortKey> keys, std::uint32_t a, std::uint32_t b);

// Peers keep their order.
void sort_rows(Views columns, std::span<const SortKey> keys, std::span<std::uint32_t> rows);

}  // namespace hw
