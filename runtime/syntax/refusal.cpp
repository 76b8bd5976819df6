#include "runtime/syntax/refusal.hpp"

#include <utf8cpp/utf8/checked.h>

#include <algorithm>
#include <numeric>

#include "runtime/base/text.hpp"

namespace hw::sql {
namespace {

// Decodes text for display. Control characters become spaces, so that the caret stays aligned and a
// terminal obeys nothing.
std::u32string printable(std::string_view text) {
  std::u32string characters = utf8::utf8to32(utf8::replace_invalid(text));
  for (char32_t& character : characters) {
    if (character < U' ' || (character >= 0x7F && character < 0xA0)) character = U' ';
  }
  return characters;
}

// The Damerau-Levenshtein distance: insertions, deletions, substitutions and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string in_context(std::string_view sql, SqlLocation location, std::string_view message) {
  constexpr std::size_t kReach = 100;  // characters shown on each side of the caret
  const std::size_t at = std::min<std::size_t>(std::max(location, 0), sql.size());
  const std::string_view earlier = sql.substr(0, at);
  const std::string_view later = sql.substr(at, 8 * kReach);
  std::u32string before = printable(earlier.substr(earlier.rfind('\n') + 1));
  std::u32string after = printable(later.substr(0, later.find_first_of("\r\n")));
  const std::size_t column = before.size() + 1;
  if (before.size() > kReach) before = U"..." + before.substr(before.size() - kReach);
  if (after.size() > kReach) after = after.substr(0, kReach) + U"...";
  return fmt::format("line {}, column {}: {}\n{}\n{}^",
                     std::count(earlier.begin(), earlier.end(), '\n') + 1, column,
                     utf8::utf32to8(printable(message)), utf8::utf32to8(before + after),
                     std::string(before.size(), ' '));
}

std::string suggest(std::string_view name, const std::vector<std::string_view>& known,
                    std::string_view otherwise, std::string_view quote) {
  std::string_view nearest;
  std::size_t least = std::min<std::size_t>(name.size() / 4 + 2, name.size());
  for (const std::string_view candidate : known) {
    const std::size_t distance = edit_distance(ascii_lower(name), ascii_lower(candidate));
    if (distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  if (nearest.empty()) return std::string(otherwise);
  if (nearest == ascii_lower(nearest)) quote = "";
  return fmt::format("; did you mean {0}{1}{0}?", quote, nearest);
}

}  // namespace hw::sql
