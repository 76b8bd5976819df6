#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "runtime/expr/builtin.hpp"
#include "runtime/expr/expression.hpp"
#include "runtime/expr/function.hpp"

// Factories for every kind of executable expression. The binder has already checked the types.
namespace hw::expr {

using Children = std::vector<ExpressionPtr>;

ExpressionPtr column(Type type, std::size_t index);
ExpressionPtr constant(Type type, const Value& value);

// The time of each row, which need not be among its columns.
ExpressionPtr row_time();

// `type` is the SQL type of the result.
ExpressionPtr call(const Builtin& function, Type type, Children arguments);
ExpressionPtr call(std::shared_ptr<const UserFunction> function, Children arguments);
// Applies `map` to one timestamp. A row whose result is outside the years 1 to 9999 fails.
ExpressionPtr map_time(std::function<Time(Time)> map, Children time);

// These short-circuit: a child is evaluated only for the rows that earlier ones left undecided.
ExpressionPtr all_of(Children conditions);
ExpressionPtr any_of(Children conditions);
ExpressionPtr coalesce(Type type, Children values);
ExpressionPtr case_when(Type type,
                        Children children);  // condition, value, ..., then the value otherwise

ExpressionPtr greatest_or_least(Type type, bool greatest, Children values);
ExpressionPtr is_null(Children value);
ExpressionPtr is_in(Children value, const std::vector<Value>& list);  // the list has no NULL

enum class Comparison { equal, unequal, less, at_most, greater, at_least };

// Compares with a constant BIGINT, TIMESTAMP or finite DOUBLE PRECISION, faster than a call would.
ExpressionPtr compare(Children value, Comparison comparison, const Value& limit);

// Makes a row NULL if any subexpression failed on it, even where coalesce or the like would have
// hidden that NULL.
ExpressionPtr null_on_failure(ExpressionPtr whole);
// The same, and the row does not count as failed.
ExpressionPtr try_or_null(ExpressionPtr whole);

}  // namespace hw::expr
