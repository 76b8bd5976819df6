#pragma once

#include <cstddef>
#include <cstdint>

// With kMaxColumns and kMaxStreams, these bound the time, memory and stack that a query can take.
namespace hw::sql {

inline constexpr std::size_t kMaxSqlBytes = std::size_t{1} << 20;
inline constexpr std::size_t kMaxTokens = 100'000;
inline constexpr std::size_t kMaxDepth = 256;
inline constexpr std::size_t kMaxNameBytes = 63;
inline constexpr std::size_t kMaxArguments = 100;
inline constexpr std::size_t kMaxNodes = 20'000;  // operators in the plan
inline constexpr std::size_t kMaxPath = 1'000;    // operators in a chain; each is a nested call
inline constexpr std::size_t kMaxJoinedColumns = 4'000;
inline constexpr std::int64_t kMaxWindowsPerRow = 10'000;

inline constexpr std::int64_t kMaxLookback = 1'000'000;  // rows, for lag and PREV
inline constexpr std::int64_t kMaxPatternOffset = 100;   // in FIRST and LAST
inline constexpr std::size_t kMaxPatternSteps = 10'000;  // with its quantifiers written out
inline constexpr std::size_t kMaxPathSteps = 16;         // into a ROW or JSON
inline constexpr std::size_t kMaxTimePatternBytes = 1'000;
// These two are counted after *, BETWEEN and the like have been expanded.
inline constexpr std::size_t kMaxExprNodes = 500'000;  // columns, constants and operations
inline constexpr std::size_t kMaxOperations = 10'000;  // each owns a result vector

}  // namespace hw::sql
