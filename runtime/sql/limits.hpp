#pragma once

#include <cstddef>
#include <cstdint>

// With kMaxColumns and kMaxStreams, these bound the time, memory and stack that a query can take.
namespace hw::sql {

inline constexpr std::size_t kMaxSqlBytes = std::size_t{1} << 20;
inline constexpr std::size_t kMaxTokens = 100'000;
inline constexpr std::size_t kMaxDepth = 256;
inline constexpr std::size_t kMaxNameBytes = 63;  // the parser would cut a longer one short
inline constexpr std::size_t kMaxArguments = 100;
inline constexpr std::size_t kMaxNodes = 20'000;
inline constexpr std::size_t kMaxPath = 1'000;  // of operators, each a call on the caller's stack
inline constexpr std::size_t kMaxJoinedColumns = 4'000;
inline constexpr std::int64_t kMaxWindowsPerRow = 10'000;

// Counted after *, BETWEEN and the like are written out.
inline constexpr std::size_t kMaxTerms = 500'000;      // columns, constants and operations
inline constexpr std::size_t kMaxOperations = 10'000;  // each has cells for a batch

}  // namespace hw::sql
