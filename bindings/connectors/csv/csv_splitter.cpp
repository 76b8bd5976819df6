#include "bindings/connectors/csv/csv_splitter.hpp"

#include <cstring>

#include "bindings/connectors/base/text.hpp"

namespace hw::connectors {
namespace {

// As MySQL and PostgreSQL write them. Any other byte stands for itself.
char escaped_byte(char letter) {
  constexpr std::string_view kLetters = "0bfnrtvZ";
  const std::size_t index = kLetters.find(letter);
  return index == std::string_view::npos ? letter : "\0\b\f\n\r\t\v\x1A"[index];
}

// The last byte of the escape sequence that starts here.
const char* end_of_escape(const char* at, const char* end) {
  return at + (std::string_view(at + 1, end).starts_with("\r\n") ? 2 : 1);
}

}  // namespace

CsvSplitter::Outcome CsvSplitter::split(std::string_view lines) {
  cells_.clear();
  escaped_.clear();
  lines_ = 1;
  const char* at = lines.begin();
  const Outcome outcome = lines.empty() ? Outcome::incomplete : take_cells(at, lines.end());
  raw_ = {lines.begin(), outcome == Outcome::incomplete ? lines.end() : at};
  if (outcome != Outcome::record) return outcome;
  bytes_ = raw_.size() + (lines.substr(raw_.size()).starts_with("\r\n") ? 2 : 1);
  if (!escaped_.empty()) unescape();
  return outcome;
}

CsvSplitter::Outcome CsvSplitter::split(const LineBuffer& text) {
  if (text.offset() < unclosed_until_) {
    const std::size_t size = text.first_line().size();
    if (text.offset() + size < unclosed_until_ && !text.lines().empty()) {
      const bool is_crlf = text.lines().substr(size).starts_with("\r\n");
      const Outcome outcome = split(text.lines().substr(0, size + (is_crlf ? 2 : 1)));
      return outcome == Outcome::incomplete ? Outcome::unclosed : outcome;
    }
  }
  const Outcome outcome = split(text.lines());
  if (outcome != Outcome::record && (outcome != Outcome::incomplete || text.exhausted())) {
    disown(text);
  }
  return outcome;
}

CsvSplitter::Outcome CsvSplitter::take_cells(const char*& at, const char* end) {
  for (const char delimiter = dialect_.delimiter;; ++at) {
    if (cells_.size() == kMostColumns) return Outcome::too_wide;
    while (dialect_.padded && *at == ' ') ++at;
    const bool is_quoted = *at == dialect_.quoting.quote;
    at = is_quoted ? take_quoted(at + 1, end) : take_plain(at, end);
    if (at == nullptr) return Outcome::incomplete;
    while (is_quoted && *at == ' ' && delimiter != ' ') ++at;
    if (is_line_end(*at)) return Outcome::record;
    if (*at != delimiter) {
      cells_.pop_back();
      return Outcome::stray_quote;
    }
  }
}

// Returns the place after the cell, or null if an escape takes its line end.
const char* CsvSplitter::take_plain(const char* at, const char* end) {
  const char* const start = at;
  const char delimiter = dialect_.delimiter;
  const char escape = dialect_.quoting.escape.value_or(delimiter);
  bool has_escape = false;
  for (; *at != delimiter && !is_line_end(*at); ++at) {
    if (*at != escape) continue;
    has_escape = true;
    at = end_of_escape(at, end);
    if (at + 1 == end) return nullptr;
  }
  cells_.emplace_back(start, at);
  if (has_escape && cells_.back().size() == 2 && start[1] == 'N') {
    cells_.back() = {start, start};  // NULL
  } else if (has_escape) {
    escaped_.push_back({cells_.size() - 1, false});
    lines_ += count_line_ends(cells_.back());
  }
  return at;
}

// Returns the place after the closing quote, or null if there is none.
const char* CsvSplitter::take_quoted(const char* at, const char* end) {
  const char* const start = at;
  const auto [quote, escape] = dialect_.quoting;
  for (bool has_escape = false;; has_escape = true, at += 2) {
    if (escape) {
      while (at < end && *at != *quote && *at != *escape) ++at;
    } else {
      at = static_cast<const char*>(std::memchr(at, *quote, end - at));
    }
    if (at == nullptr || at >= end) return nullptr;
    if (*at != *quote || at[1] == *quote) continue;
    if (has_escape) escaped_.push_back({cells_.size(), true});
    lines_ += count_line_ends(cells_.emplace_back(start, at));
    return at + 1;
  }
}

void CsvSplitter::unescape() {
  unescaped_.resize(raw_.size());
  char* out = unescaped_.data();
  for (const auto [index, is_quoted] : escaped_) {
    const char* const start = out;
    const std::string_view cell = cells_[index];
    for (std::size_t at = 0; at < cell.size(); ++at) {
      if (cell[at] == dialect_.quoting.escape) {
        *out++ = escaped_byte(cell[++at]);
      } else {
        *out++ = cell[at];
        if (is_quoted && cell[at] == dialect_.quoting.quote) ++at;
      }
    }
    cells_[index] = {start, out};
  }
}

std::size_t CsvSplitter::filled() const {
  std::size_t count = cells_.size();
  while (count > 0 && trimmed(cells_[count - 1]).empty()) --count;
  return count;
}

}  // namespace hw::connectors
