#pragma once

#include <cmath>

#include "runtime/sql/bound_expr.hpp"
#include "runtime/syntax/lexer.hpp"

namespace hw::questions {

// The binder has turned > and >= around.
inline bool is_comparison(const sql::BoundExpr& term) {
  return term.kind == sql::ExprKind::builtin && sql::is_among(term.text, "= <> < <=");
}

// NaN unless it is a number or a time.
inline double as_number(const Value& value) {
  if (value.type == Type::decimal) return std::strtod(std::string(value.bytes).c_str(), nullptr);
  if (value.type == Type::real) return value.real;
  return value.type == Type::bigint || value.type == Type::timestamp
             ? static_cast<double>(value.integer)
             : NAN;
}

}  // namespace hw::questions
