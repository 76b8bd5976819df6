#include "bindings/connectors/csv/csv_splitter.hpp"

#include <cstring>

#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/rows/table.hpp"

namespace hw::connectors {
namespace {

std::uint64_t count_line_ends(std::string_view text) {
  std::uint64_t count = 0;
  char previous = 0;
  for (const char byte : text) {
    count += byte == '\r' || (byte == '\n' && previous != '\r');
    previous = byte;
  }
  return count;
}

}  // namespace

CsvSplitter::Outcome CsvSplitter::split(std::string_view lines) {
  cells_.clear();
  doubled_.clear();
  lines_ = 1;
  if (lines.empty()) return Outcome::incomplete;

  const char* at = lines.begin();
  for (;; ++at) {
    if (cells_.size() == kMostColumns) return Outcome::too_wide;
    while (padded_ && *at == ' ') ++at;
    if (*at == '"') {
      at = take_quoted(at + 1, lines.end());
      if (at == nullptr) return Outcome::incomplete;
      while (*at == ' ' && delimiter_ != ' ') ++at;
      if (*at != delimiter_ && !is_line_end(*at)) {
        cells_.pop_back();
        return Outcome::stray_quote;
      }
    } else {
      const char* const start = at;
      while (*at != delimiter_ && !is_line_end(*at)) ++at;
      cells_.emplace_back(start, at);
    }
    if (*at != delimiter_) break;
  }

  raw_ = {lines.begin(), at};
  bytes_ = raw_.size() + (lines.substr(raw_.size()).starts_with("\r\n") ? 2 : 1);
  if (!doubled_.empty()) undouble_quotes();
  return Outcome::record;
}

// Returns the place after the closing quote, or null if there is none.
const char* CsvSplitter::take_quoted(const char* at, const char* end) {
  const char* const start = at;
  for (bool doubled = false;; doubled = true, at += 2) {
    at = static_cast<const char*>(std::memchr(at, '"', end - at));
    if (at == nullptr) return nullptr;
    if (at[1] == '"') continue;
    if (doubled) doubled_.push_back(cells_.size());
    lines_ += count_line_ends(cells_.emplace_back(start, at));
    return at + 1;
  }
}

void CsvSplitter::undouble_quotes() {
  undoubled_.resize(raw_.size());
  char* out = undoubled_.data();
  for (const std::size_t index : doubled_) {
    const char* const start = out;
    const std::string_view cell = cells_[index];
    for (std::size_t at = 0; at < cell.size(); at += cell[at] == '"' ? 2 : 1) *out++ = cell[at];
    cells_[index] = {start, out};
  }
}

std::size_t CsvSplitter::filled() const {
  std::size_t count = cells_.size();
  while (count > 0 && trimmed(cells_[count - 1]).empty()) --count;
  return count;
}

}  // namespace hw::connectors
