#pragma once

#include "runtime/syntax/lexer.hpp"

namespace hw::sql {

// Gives each token its symbol in the grammar, and makes one token of each phrase such as GROUP BY.
// A word that PostgreSQL does not reserve is a keyword only where it cannot be a name, so that a
// column may still be called `qualify` or `pattern`.
Tokens classify(Tokens tokens, Dialect dialect);

bool is_reserved(const Token& token);

}  // namespace hw::sql
