#include "runtime/provenance/columnar/membership.hpp"

#include <limits>

#include "runtime/base/error.hpp"

namespace hw::engine {

std::size_t Membership::bytes_held() const {
  // The index counts before it is made, as it may be needed when there is no turning back.
  const std::size_t index_bytes = size() * sizeof(Ref) + group_count_ * sizeof(std::uint32_t);
  return sizeof(Membership) + rows_.bytes_held() + groups_.bytes_held() +
         std::max(index_bytes, index_.bytes_held() + numbers.above_least.bytes_held());
}

void Membership::add(RefRuns rows, Selection groups, std::size_t group_count) {
  constexpr std::size_t kMostRows = std::numeric_limits<std::uint32_t>::max() - 1;
  if (size() + groups.size() > kMostRows) {
    fail(Code::limit, "a window may hold {} rows at most", kMostRows);
  }
  for (const RefRun& run : rows) append_run(rows_, run);
  groups_.append(groups);
  group_count_ = group_count;
}

void Membership::assign(const Lists<Ref>& members) {
  for (const Ref member : members.items) append_run(rows_, {member, 1});
  for (const std::uint32_t end : members.ends) groups_.resize(end, group_count_++);
  index_.items.append(members.items);
  index_.ends.append(members.ends);
}

void Membership::clear() {
  numbers.is_known = false;
  numbers.store = nullptr;
  rows_.clear();
  groups_.clear();
  group_count_ = 0;
  index_.clear();
}

void Membership::lay_out_index() {
  std::uint32_t total = 0;
  for (std::uint32_t& count : index_.ends) total += std::exchange(count, total);
  index_.items.reserve(total);
  index_.items.resize(total);
}

// A counting sort.
void Membership::index_all() {
  index_.ends.assign(group_count_, 0);
  std::uint32_t* next = index_.ends.data();
  for (const std::uint32_t group : groups_) ++next[group];
  lay_out_index();
  Ref* members = index_.items.data();
  const std::uint32_t* group = groups_.data();
  for (const auto [first, count] : rows_) {
    for (Ref ref = first; ref < first + count; ++ref) members[next[*group++]++] = ref;
  }
}

void Membership::index(Selection wanted) {
  if (2 * wanted.size() >= group_count_) return index_all();
  Buffer<std::uint8_t> flags;
  flags.assign(group_count_, 0);
  for (const std::uint32_t group : wanted) flags[group] = 1;

  struct Member {
    Ref ref;
    std::uint32_t group;
  };
  Buffer<Member> found;
  const std::uint8_t* is_wanted = flags.data();
  const std::uint32_t* groups = groups_.data();
  for (const auto [first, count] : rows_) {
    const auto keep_wanted = [&, first = first](std::size_t row, std::size_t end) {
      for (; row < end; ++row) {
        if (is_wanted[groups[row]] != 0) found.push_back({first + row, groups[row]});
      }
    };
    // One branch for eight rows.
    std::size_t row = 0;
    for (; row + 8 <= count; row += 8) {
      const std::uint32_t* g = groups + row;
      if ((is_wanted[g[0]] | is_wanted[g[1]] | is_wanted[g[2]] | is_wanted[g[3]] | is_wanted[g[4]] |
           is_wanted[g[5]] | is_wanted[g[6]] | is_wanted[g[7]]) != 0) {
        keep_wanted(row, row + 8);
      }
    }
    keep_wanted(row, count);
    groups += count;
  }

  index_.ends.assign(group_count_, 0);
  for (const Member& member : found) ++index_.ends[member.group];
  lay_out_index();
  for (const Member& member : found) index_.items[index_.ends[member.group]++] = member.ref;
}

}  // namespace hw::engine
