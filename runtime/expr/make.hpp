#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "runtime/expr/builtin.hpp"
#include "runtime/expr/expression.hpp"
#include "runtime/expr/function.hpp"

// Every kind of expression. The caller has already made the types agree.
namespace hw::expr {

using Parts = std::vector<ExpressionPtr>;

ExpressionPtr column(Type type, std::size_t index);
ExpressionPtr constant(Type type, const Value& value);

ExpressionPtr call(const Builtin& function, Parts arguments);
ExpressionPtr call(std::shared_ptr<const UserFunction> function, Parts arguments);
// Of one timestamp. `map` gives a time that may lie outside the years allowed.
ExpressionPtr map_time(std::function<Time(Time)> map, Parts time);

// These reach a part only with the rows that the earlier ones left open.
ExpressionPtr all_of(Parts conditions);
ExpressionPtr any_of(Parts conditions);
ExpressionPtr coalesce(Type type, Parts values);
ExpressionPtr choose(Type type, Parts parts);  // condition, value, ..., then the value otherwise

ExpressionPtr extreme(Type type, bool greatest, Parts values);
ExpressionPtr is_null(Parts value);
ExpressionPtr is_in(Parts value, const std::vector<Value>& list);  // of no NULLs

enum class Comparison { equal, unequal, less, at_most, greater, at_least };

// For BIGINT, TIMESTAMP and finite DOUBLE PRECISION limits.
ExpressionPtr compare(Parts value, Comparison comparison, const Value& limit);

// Makes a row NULL if any part failed on it, even one whose NULL the whole would have absorbed.
ExpressionPtr null_on_failure(ExpressionPtr whole);

}  // namespace hw::expr
