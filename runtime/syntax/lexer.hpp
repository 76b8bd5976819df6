#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/syntax/dialect.hpp"
#include "runtime/syntax/refusal.hpp"

namespace hw::sql {

struct Token {
  enum class Kind { word, quoted_name, number, string, bytes, symbol, end };

  Kind kind = Kind::end;
  SqlLocation location = 0;
  std::string_view written{};
  std::string text{};  // a name as it is looked up, or a literal without its quotes and escapes
  std::string word{};  // a word in lower case, or a symbol; empty for any other kind
  int symbol = 0;      // the grammar's number for it, once `classify` has run
};
using Tokens = std::vector<Token>;

// Splits a query by PostgreSQL's rules, or by Flink's. The last token is of the kind `end`.
Tokens scan(std::string_view sql, Dialect dialect);

// The word at `index`, or "" if that is out of range, as 0 - 1 is.
inline std::string_view word_at(const Tokens& tokens, std::size_t index) {
  return index < tokens.size() ? std::string_view(tokens[index].word) : "";
}

// Whether `word` is in a list that has a space between each two.
bool is_among(std::string_view word, std::string_view list);
// How many tokens `phrase` has if those from `index` on spell it, or else 0.
std::size_t match_phrase(const Tokens& tokens, std::size_t index, std::string_view phrase);

}  // namespace hw::sql
