#pragma once

#include <string>
#include <vector>

#include "runtime/sql/refusal.hpp"

// Checks on the tokens of a query, which run before the parser or explain its errors.
namespace hw::sql {

struct Token {
  enum class Kind { name, keyword, reserved, number, text, symbol };

  Kind kind = Kind::symbol;
  SqlLocation location = 0;
  std::string word;  // as written, but in lower case
};
using Tokens = std::vector<Token>;

// Refuses a query whose parse tree could be more than kMaxDepth deep, as the parser would overflow
// its stack.
void check_depth(const Tokens& tokens);

// Refuses other engines' syntax that PostgreSQL's grammar accepts with another meaning.
void refuse_foreign_syntax(const Tokens& tokens);

// If the syntax error at `location` is a known phrase of another dialect, refuses with advice.
// Otherwise it returns.
void explain_syntax_error(const Tokens& tokens, SqlLocation location);

inline constexpr std::string_view kWindowAdvice =
    "write FROM TUMBLE(stream, time_column, INTERVAL '1 minute'), HOP(stream, time_column, slide, "
    "size) or SESSION(stream, time_column, gap), and GROUP BY window_start, window_end";

}  // namespace hw::sql
