#pragma once

#include "runtime/sql/functions.hpp"

// The functions of Flink's dialect that Headwater's lacks, or gives another meaning.
namespace hw::sql {

std::span<const SpecialFunction> flink_functions();

// Null where a cast means the same in both dialects.
BoundExprPtr cast_as_flink(const BoundExprPtr& value, Type type, const QuerySettings& settings,
                           SqlLocation location);
// Applies the length of a VARCHAR(n), or the precision of a TIMESTAMP(n).
BoundExprPtr cut_as_flink(const BoundExprPtr& value, std::int64_t length);

// ---- flink_time_functions.cpp

BoundExprPtr bind_time_field(const FunctionCall& call);     // HOUR(t) and the like, and EXTRACT
BoundExprPtr bind_time_rounding(const FunctionCall& call);  // FLOOR(t TO HOUR) and CEIL
BoundExprPtr bind_time_spelling(const FunctionCall& call);  // to and from text
BoundExprPtr bind_to_timestamp_ltz(const FunctionCall& call);
BoundExprPtr bind_timestamp_add(const FunctionCall& call);
BoundExprPtr bind_timestamp_diff(const FunctionCall& call);

// ---- flink_json_functions.cpp

BoundExprPtr bind_json_function(
    const FunctionCall& call);  // JSON_VALUE, JSON_QUERY and JSON_EXISTS

}  // namespace hw::sql
