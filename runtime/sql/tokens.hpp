#pragma once

#include <string>
#include <vector>

#include "runtime/sql/refusal.hpp"

// What can be told about a query from its tokens alone.
namespace hw::sql {

struct Token {
  enum class Kind { name, keyword, reserved, number, text, symbol };

  Kind kind = Kind::symbol;
  Place place = 0;
  std::string word;  // as written, but in lower case
};
using Tokens = std::vector<Token>;

// Refuses a query whose tree could be more than kMaxDepth deep, which the parser would not survive.
void check_depth(const Tokens& tokens);

// Refuses other engines' syntax that PostgreSQL's grammar accepts with another meaning.
void check_misreadings(const Tokens& tokens);

// Refuses with advice, if the syntax error at `place` is one that we know.
void explain_syntax_error(const Tokens& tokens, Place place);

inline constexpr std::string_view kWindowAdvice =
    "write FROM TUMBLE(stream, time_column, INTERVAL '1 minute'), HOP(stream, time_column, slide, "
    "size) or SESSION(stream, time_column, gap), and GROUP BY window_start, window_end";

}  // namespace hw::sql
