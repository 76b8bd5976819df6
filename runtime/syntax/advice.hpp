#pragma once

#include <string_view>

#include "runtime/syntax/lexer.hpp"

// What to say about SQL that other engines take, and the grammar does not.
namespace hw::sql {

inline constexpr std::string_view kWindowAdvice =
    "write FROM TUMBLE(stream, time_column, INTERVAL '1 minute'), HOP(stream, time_column, slide, "
    "size) or SESSION(stream, time_column, gap), and GROUP BY window_start, window_end";

// Ends the refusal of what Flink can run and Headwater cannot.
inline constexpr std::string_view kRunsInFlink = "or run the job in Flink, with Headwater's jar";

// Refuses other engines' syntax that the grammar would accept with another meaning.
void refuse_foreign_syntax(const Tokens& tokens, Dialect dialect);

// Refuses the query, which the grammar could follow up to `location`.
[[noreturn]] void refuse_syntax(const Tokens& tokens, SqlLocation location, Dialect dialect);

}  // namespace hw::sql
