#pragma once

#include "runtime/sql/functions.hpp"
#include "runtime/sql/typing.hpp"

// The functions of Flink's dialect that Headwater's lacks, or gives another meaning.
namespace hw::sql {

std::span<const SpecialFunction> flink_functions();

// Null where a cast means the same in both dialects.
BoundExprPtr cast_as_flink(const BoundExprPtr& value, Type type, const QuerySettings& settings,
                           SqlLocation location);
// Applies the length of a VARCHAR(n), or the precision of a TIMESTAMP(n).
BoundExprPtr cut_as_flink(const BoundExprPtr& value, std::int64_t length);

BoundExprPtr is_negative(const BoundExprPtr& number);

// `special` where `test` holds, and elsewhere what `usual` returns. A constant test picks now, so
// that what is not picked is never folded into an error.
template <class Usual>
BoundExprPtr unless(const BoundExprPtr& test, const BoundExprPtr& special, Usual usual) {
  if (test->kind == ExprKind::constant) return test->is_value() && test->number ? special : usual();
  return make_case({test, special, usual()}, "a function", test->location);
}

// ---- flink_text_functions.cpp

BoundExprPtr bind_flink_substring(const FunctionCall& call);
BoundExprPtr bind_locate(const FunctionCall& call);       // and INSTR
BoundExprPtr bind_end_of_text(const FunctionCall& call);  // LEFT and RIGHT
BoundExprPtr bind_split(const FunctionCall& call);
BoundExprPtr bind_padding(const FunctionCall& call);
BoundExprPtr bind_replace(const FunctionCall& call);
BoundExprPtr bind_regexp(const FunctionCall& call);
BoundExprPtr bind_regexp_replace(const FunctionCall& call);
BoundExprPtr bind_text_test(const FunctionCall& call);  // IS_DIGIT and the like
BoundExprPtr bind_parse_url(const FunctionCall& call);

// ---- flink_number_functions.cpp

BoundExprPtr bind_rounding(const FunctionCall& call);
BoundExprPtr bind_partial_function(const FunctionCall& call);  // SQRT, ASIN and ACOS
BoundExprPtr bind_power(const FunctionCall& call);
BoundExprPtr bind_exp(const FunctionCall& call);
BoundExprPtr bind_logarithm(const FunctionCall& call);
BoundExprPtr bind_e(const FunctionCall& call);

// ---- flink_time_functions.cpp

BoundExprPtr bind_time_field(const FunctionCall& call);     // HOUR(t) and the like, and EXTRACT
BoundExprPtr bind_time_rounding(const FunctionCall& call);  // FLOOR(t TO HOUR) and CEIL
BoundExprPtr bind_time_spelling(const FunctionCall& call);  // to and from text
BoundExprPtr bind_to_timestamp_ltz(const FunctionCall& call);
BoundExprPtr bind_convert_tz(const FunctionCall& call);
BoundExprPtr bind_timestamp_add(const FunctionCall& call);
BoundExprPtr bind_timestamp_diff(const FunctionCall& call);

// ---- flink_json_functions.cpp

BoundExprPtr bind_json_function(
    const FunctionCall& call);  // JSON_VALUE, JSON_QUERY and JSON_EXISTS

}  // namespace hw::sql
