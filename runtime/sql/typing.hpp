#pragma once

#include <string_view>

#include "runtime/sql/term.hpp"

// Building terms whose types agree, by PostgreSQL's rules. Calls on constants are folded.
namespace hw::sql {

// As CAST does.
TermPtr cast(const TermPtr& term, Type type, Place place);

// Without being asked: NULL and quoted constants become any type, and BIGINT a DOUBLE PRECISION.
// Refuses any other change, saying that `user` needs the type.
TermPtr coerce(const TermPtr& term, Type type, std::string_view user);

// Makes a bare NULL or a quoted constant TEXT.
TermPtr settle(const TermPtr& term);

// Coerces all the terms to one type, and returns it.
Type unify(Terms& terms, std::string_view user);

// Picks the built-in of that name which best fits the arguments.
TermPtr call(std::string_view name, Terms arguments, Place place);
bool is_builtin(std::string_view name);

TermPtr negate(const TermPtr& condition);
TermPtr is_null(const TermPtr& term);
TermPtr truth(bool value, Place place);

}  // namespace hw::sql
