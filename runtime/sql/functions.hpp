#pragma once

#include "runtime/sql/binder.hpp"

// `call` has the name, the bound arguments and, if there is one of that name, the user's function.
namespace hw::sql {

TermPtr bind_aggregate(const Binder& binder, const PgQuery__FuncCall& written, Term call);

std::vector<std::string_view> aggregate_names();

void expect_arguments(const Term& call, std::size_t least, std::size_t most);
void type_user_call(Term& call);

}  // namespace hw::sql
