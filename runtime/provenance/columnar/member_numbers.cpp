#include "runtime/provenance/columnar/member_numbers.hpp"

#include <algorithm>
#include <numeric>

namespace hw::engine {
namespace {

// Citing takes a pass over all members, so this also bounds how often one is gone over.
constexpr std::size_t kMostGroupsForOneResult = 8;

// How often the groups go 0, 1, ... up to `count`, if that is all that they do; otherwise 0.
std::uint32_t count_turns(Selection groups, std::uint32_t count) {
  const bool repeats = groups.size() % count == 0 &&
                       std::equal(groups.begin() + count, groups.end(), groups.begin());
  return repeats && std::is_sorted(groups.begin(), groups.begin() + count) ? groups.size() / count
                                                                           : 0;
}

}  // namespace

void MemberNumbers::want(const Stream& view, Refs results) {
  Pane* pane = nullptr;
  for (const Ref result : results) {
    const auto [chunk, row] = ancestry_.locate(result);
    Membership* membership = chunk->membership;
    if (membership == nullptr || membership->has_index() ||
        chunk->store.kind != Store::Kind::step || chunk->store.stream != &view) {
      has_other_results_ = true;
      continue;
    }
    if (pane == nullptr || pane->membership != membership) {
      const auto found = std::ranges::find(panes_, membership, &Pane::membership);
      pane = found != panes_.end() ? &*found : &panes_.emplace_back(Pane{membership});
      pane->is_wanted.resize(membership->group_count(), 0);
    }
    pane->wanted += 1 - std::exchange(pane->is_wanted[chunk->groups[row]], 1);
  }
}

bool MemberNumbers::cite() {
  for (const Pane& pane : panes_) {
    Membership& membership = *pane.membership;
    Membership::Numbers& numbers = membership.numbers;
    const bool pays = kMostGroupsForOneResult * pane.wanted >= membership.group_count();
    if (pays && !std::exchange(numbers.is_known, true)) {
      if (can_list(membership, numbers))
        list(membership);
      else
        numbers.store = nullptr;
    }
    numbers.are_cited = pays && numbers.store != nullptr;
    if (numbers.are_cited) cite(pane);
    has_other_results_ |= !numbers.are_cited;
  }
  return !has_other_results_;
}

void MemberNumbers::clear() {
  for (const Pane& pane : panes_) pane.membership->numbers.are_cited = false;
  panes_.clear();
  has_other_results_ = false;
}

// Their numbers must ascend, and lie within 32 bits of each other.
bool MemberNumbers::can_list(const Membership& membership, Membership::Numbers& numbers) const {
  std::optional<std::uint64_t> last;
  for (const RefRun& run : membership.rows()) {
    const auto [chunk, row] = ancestry_.locate(run.first);
    const RowNumbers own = chunk->numbers();
    if (chunk->store.kind != Store::Kind::input) return false;
    if (!last) {
      numbers.store = &chunk->store;
      numbers.least = own[row];
    } else if (&chunk->store != numbers.store || own[row] <= *last) {
      return false;
    }
    if (own.listed != nullptr) {
      const std::span listed(own.listed + row, run.count);
      if (std::ranges::adjacent_find(listed, std::greater_equal()) != listed.end()) return false;
    }
    last = own[row + run.count - 1];
  }
  numbers.greatest = last.value_or(0);
  return last && *last - numbers.least <= std::numeric_limits<std::uint32_t>::max();
}

void MemberNumbers::list(Membership& membership) const {
  Membership::Numbers& found = membership.numbers;
  found.stride = membership.group_count();
  found.turns = found.greatest - found.least + 1 == membership.size()
                    ? count_turns(membership.groups(), found.stride)
                    : 0;
  if (found.turns != 0) return;

  Lists<std::uint32_t>& lists = found.above_least;
  lists.ends.assign(membership.group_count(), 0);
  std::uint32_t* next = lists.ends.data();
  for (const std::uint32_t group : membership.groups()) ++next[group];
  std::exclusive_scan(lists.ends.begin(), lists.ends.end(), next, 0U);
  lists.items.reserve(membership.size());
  lists.items.resize(membership.size());
  std::uint32_t* items = lists.items.data();
  const std::uint64_t least = found.least;
  const std::uint32_t* group = membership.groups().data();
  for (const RefRun& run : membership.rows()) {
    const auto [chunk, first] = ancestry_.locate(run.first);
    const RowNumbers numbers = chunk->numbers();
    for (std::size_t row = first, end = first + run.count; row < end; ++row) {
      items[next[*group++]++] = static_cast<std::uint32_t>(numbers[row] - least);
    }
  }
}

void MemberNumbers::cite(const Pane& pane) {
  const std::uint32_t* groups = pane.membership->groups().data();
  for (const RefRun& run : pane.membership->rows()) {
    const RowLocation at = ancestry_.locate(run.first);
    if (pane.wanted == pane.is_wanted.size()) {
      citations_.cite(at, run.count);
      continue;
    }
    for (std::uint32_t i = 0; i < run.count; ++i) {
      if (pane.is_wanted[*groups++] != 0) citations_.cite({at.chunk, at.row + i});
    }
  }
}

}  // namespace hw::engine
