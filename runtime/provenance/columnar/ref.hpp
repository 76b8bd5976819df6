#pragma once

#include <numeric>
#include <span>

#include "runtime/columns/column.hpp"

namespace hw::engine {

// Names a stored row for as long as it lives, even if it moves: a page, and a slot in that page.
using Ref = std::uint64_t;
using Refs = std::span<const Ref>;

inline constexpr Ref kNoRef = ~Ref{0};
inline constexpr std::size_t kPageRows = kBatchRows;

// Consecutive references within one page. Rows that come together mostly leave together, so
// counting them by the run costs next to nothing for each row.
struct RefRun {
  Ref first;
  std::uint32_t count;
};
using RefRuns = std::span<const RefRun>;

inline void append_run(Buffer<RefRun>& runs, RefRun more) {
  if (!runs.empty() && runs.back().first + runs.back().count == more.first &&
      more.first % kPageRows != 0) {
    runs.back().count += more.count;
  } else {
    runs.push_back(more);
  }
}

inline void append_refs(Buffer<Ref>& refs, RefRuns runs) {
  for (const auto [first, count] : runs) {
    Ref* to = refs.extend(count);
    std::iota(to, to + count, first);
  }
}

// Calls `visit` with the runs that `refs` make up, in order.
template <class Visit>
void for_each_run(Refs refs, Visit visit) {
  for (std::size_t done = 0; done < refs.size();) {
    const Ref first = refs[done];
    const std::size_t most = std::min(refs.size() - done, kPageRows - first % kPageRows);
    std::uint32_t count = 1;
    while (count < most && refs[done + count] == first + count) ++count;
    visit(RefRun{first, count});
    done += count;
  }
}

}  // namespace hw::engine
