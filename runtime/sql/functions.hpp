#pragma once

#include "runtime/sql/binder.hpp"

// Binding the functions that take more than a look-up among the built-ins.
namespace hw::sql {

// One call of a function.
struct FunctionCall {
  const std::string& name() const { return written.text; }
  SqlLocation location() const { return written.location; }
  const QuerySettings& settings() const { return binder.catalog.settings; }

  // Refuses a call with fewer than `least` or more than `most` arguments.
  void expect_arguments(std::size_t least, std::size_t most) const;
  // The same, and binds them.
  BoundExprs arguments(std::size_t least, std::size_t most) const;
  // The built-in `function`, at this call's place.
  BoundExprPtr call(std::string_view function, BoundExprs arguments) const;

  const Binder& binder;
  const tree::Expr& written;
};

// An entry of a table of functions.
struct SpecialFunction {
  std::string_view names;  // with a space between each two
  BoundExprPtr (*bind)(const FunctionCall&);
};

// The program's function that a call names, or null.
std::shared_ptr<const UserFunction> find_user_function(const FunctionCall& call);
// Coerces the arguments to the types that the program's function declared, and sets the type.
void type_user_call(BoundExpr& call);
[[noreturn]] void refuse_unknown_function(const FunctionCall& call,
                                          std::span<const SpecialFunction> specials);

// ---- time_functions.cpp

// extract or date_trunc, whose field is `arguments[0]`.
BoundExprPtr bind_calendar(std::string_view function, BoundExprs arguments,
                           const QuerySettings& settings, SqlLocation location);
BoundExprPtr bind_at_time_zone(const FunctionCall& written);
// `function` is the built-in that writes or reads a time by a pattern.
BoundExprPtr bind_time_text(std::string_view function, const BoundExprPtr& value,
                            const BoundExprPtr& pattern, const QuerySettings& settings);
// The name of the zone whose calendar applies to `time`.
BoundExprPtr zone_of(const BoundExpr& time, const QuerySettings& settings);
// Null unless an operand is an INTERVAL of months.
BoundExprPtr bind_month_arithmetic(std::string_view symbol, const BoundExprs& operands,
                                   const QuerySettings& settings, SqlLocation location);

// ---- text_functions.cpp

BoundExprPtr bind_concat(const FunctionCall& written);
BoundExprPtr bind_concat_with_separator(const FunctionCall& written);
BoundExprPtr bind_substring(const FunctionCall& written);

// ---- regex_functions.cpp

// Calls a regexp_ built-in with all its arguments, and refuses a constant pattern that is faulty.
BoundExprPtr call_regex(std::string_view function, BoundExprs arguments, SqlLocation location);
// The regexp_ functions of PostgreSQL, and regexp_extract.
BoundExprPtr bind_regex_function(const FunctionCall& call);

}  // namespace hw::sql
