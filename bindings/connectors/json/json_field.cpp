#include "bindings/connectors/json/json_field.hpp"

#include <algorithm>
#include <charconv>
#include <vector>

#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::connectors {
namespace {

constexpr auto kNowhere = std::string_view::npos;
// What is remembered must fit a checkpoint, whatever the rows hold.
constexpr std::size_t kMostSpellings = 64;
constexpr std::size_t kLongestSpelling = 1024;

// JSONPath and jq have ways to select many values, or to count from the end. Loose matching would
// drop their punctuation and read some other value. Other brackets, as in "speed [m/s]", are text.
bool selects_one_value(std::string_view path) {
  if (path.empty() || path.find("..") != kNowhere || path.starts_with("*.") ||
      path.ends_with(".*") || path.find(".*.") != kNowhere ||
      std::ranges::count(path, '[') != std::ranges::count(path, ']')) {
    return false;
  }
  for (std::size_t open = path.find('['); open != kNowhere; open = path.find('[', open + 1)) {
    const std::string_view inside = trimmed(path.substr(open + 1, path.find(']', open) - open - 1));
    if (inside.empty() || inside == "*" || inside.starts_with('?')) return false;
    if (inside != "-" && inside.find_first_not_of("0123456789-:, ") == kNowhere &&
        !std::ranges::all_of(inside, is_digit)) {
      return false;
    }
  }
  return true;
}

std::string with_dots(std::string_view field) {
  if (field.starts_with("$.")) field.remove_prefix(2);
  std::string path;
  for (const char byte : field) {
    if (byte != ']') path += byte == '[' ? '.' : byte;
  }
  return path;
}

}  // namespace

JsonField::JsonField(std::string column, std::string field)
    : column_(std::move(column)),
      field_(std::move(field)),
      path_(with_dots(field_)),
      loose_(loose_name(field_)) {
  if (field_ != column_ && !selects_one_value(field_)) {
    refuse(
        "--field {}={}: a path names one value, by keys and by indexes from 0, as in "
        "payload.values[0]; it cannot be empty or have wildcards, ranges or filters",
        column_, field_);
  }
}

JsonField::Role JsonField::role_of(std::string_view path) const {
  const auto found = roles_.find(path);
  return found == roles_.end() ? Role::unknown : found->second;
}

void JsonField::set_role(const std::string& path, Role role) {
  const Role before = role_of(path);
  if (before == role || is_exactly(path)) return;
  const std::size_t most = role == Role::used ? kMostSpellings / 2 : kMostSpellings;
  if (before == Role::unknown && (roles_.size() >= most || path.size() > kLongestSpelling)) return;
  if (before == Role::used) {
    say(fmt::format(
        "earlier rows filled {} from the key {}, but it now comes with another key that matches "
        "too, so those values may be wrong; declare a column for it to keep them apart",
        column_, excerpt(path)));
  }
  roles_[path] = role;
  has_news_ = true;
}

int JsonField::rank(const std::string& path) const {
  if (is_exactly(path)) return 4;
  const Role role = role_of(path);
  if (role == Role::other) return 0;
  if (folded_case(path) == folded_case(path_)) return 3;
  return role == Role::used ? 2 : 1;
}

JsonField::Choice JsonField::choose(std::span<const std::string> paths) {
  if (paths.empty()) return {};
  has_news_ |= !std::exchange(was_seen_, true);
  if (paths.size() == 1) {
    if (is_exactly(paths[0])) return {0};
    const Role role = role_of(paths[0]);
    if (role == Role::other) return {};
    if (role == Role::unknown) set_role(paths[0], Role::used);
    if (role != Role::doubtful) return {0};
    return {{},
            fmt::format("two keys match it in other rows; if {0} is the one, give --field {1}={2}",
                        excerpt(paths[0]), column_, cut_to(paths[0], 80))};
  }

  int best = 0;
  for (const std::string& path : paths) best = std::max(best, rank(path));
  if (best == 0) return {};
  std::vector<std::size_t> winners;
  for (std::size_t index = 0; index < paths.size(); ++index) {
    if (rank(paths[index]) == best) {
      winners.push_back(index);
    } else {
      set_role(paths[index], Role::other);
    }
  }
  const std::string& first = paths[winners[0]];
  if (winners.size() == 1) {
    if (role_of(first) == Role::unknown) set_role(first, Role::used);
    return {winners[0]};
  }
  if (first == paths[winners[1]]) return {{}, "two keys match it"};
  for (const std::size_t index : winners) set_role(paths[index], Role::doubtful);
  return {{},
          fmt::format("two keys match it, {} and {}; choose one with --field {}=PATH",
                      excerpt(first), excerpt(paths[winners[1]]), column_)};
}

// A mark for whether it was seen, and then each path as its role, its size, a colon and its bytes.
void JsonField::save(std::string& learnt) const {
  learnt += was_seen_ ? '+' : '-';
  for (const auto& [path, role] : roles_) {
    learnt += fmt::format("{}{}:{}", static_cast<char>(role), path.size(), path);
  }
}

void JsonField::recall(std::string_view& learnt) {
  roles_.clear();
  was_seen_ = !learnt.starts_with('-');
  learnt.remove_prefix(learnt.empty() ? 0 : 1);
  while (!learnt.empty() && learnt[0] != '+' && learnt[0] != '-') {
    std::size_t size = 0;
    const char* const colon = std::from_chars(learnt.begin() + 1, learnt.end(), size).ptr;
    const std::string_view rest(std::min(colon + 1, learnt.end()), learnt.end());
    roles_.emplace(rest.substr(0, size), static_cast<Role>(learnt[0]));
    learnt = rest.substr(std::min(size, rest.size()));
  }
}

}  // namespace hw::connectors
