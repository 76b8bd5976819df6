#include "runtime/sql/condition.hpp"

#include <algorithm>

#include "runtime/sql/from_item.hpp"
#include "runtime/syntax/lexer.hpp"
#include "runtime/syntax/parser.hpp"

namespace hw::sql {
namespace {

constexpr std::string_view kClauses =
    ", ; where having qualify on group order window union join inner cross asof select";

int nesting_of(const Token& token) {
  return is_among(token.word, "( [ case") ? 1 : is_among(token.word, ") ] end") ? -1 : 0;
}

// LEFT and RIGHT are functions too.
bool starts_clause(const Tokens& tokens, std::size_t at) {
  if (word_at(tokens, at - 1) == ".") return false;
  return tokens[at].kind == Token::Kind::end || is_among(tokens[at].word, kClauses) ||
         (is_among(tokens[at].word, "left right full") && word_at(tokens, at + 1) != "(");
}

// A term knows only where its outermost operator stands. From there this widens to the clause or
// the parentheses around it, and then cuts at each AND that is not part of something else.
std::string written_term(const QueryText& query, const Tokens& tokens, const BoundExpr& term) {
  const std::size_t at =
      std::ranges::lower_bound(tokens, term.location, {}, &Token::location) - tokens.begin();
  if (at + 1 >= tokens.size()) return describe(term);
  std::size_t first = at;
  for (int depth = 0; first > 0; --first) {
    depth -= nesting_of(tokens[first - 1]);
    if (depth < 0 || (depth == 0 && starts_clause(tokens, first - 1))) break;
  }
  std::size_t end = first;
  bool is_in_between = false;
  for (int depth = 0; end + 1 < tokens.size(); ++end) {
    depth += nesting_of(tokens[end]);
    if (depth < 0 || (depth == 0 && end > at && starts_clause(tokens, end))) break;
    if (depth > 0) continue;
    is_in_between |= tokens[end].word == "between";
    if (tokens[end].word != "and" || std::exchange(is_in_between, false) ||
        term.kind == ExprKind::any_of) {
      continue;
    }
    if (end > at) break;
    first = end + 1;
  }
  if (end <= first) return describe(term);
  const auto start = static_cast<std::size_t>(tokens[first].location);
  return query.sql.substr(start, tokens[end - 1].location + tokens[end - 1].written.size() - start);
}

}  // namespace

BoundExprPtr column_at(std::size_t place, Type type) {
  return make_expr(
      {.kind = ExprKind::column, .type = type, .number = static_cast<std::int64_t>(place)});
}

RowLayout layout_by_place(const BoundExprs& exprs) {
  BoundExprs columns;
  for (const BoundExprPtr& column : find_distinct(exprs, ExprKind::column)) {
    columns.resize(std::max<std::size_t>(columns.size(), column->number + 1));
    columns[column->number] = column;
  }
  return RowLayout(columns);
}

BoundExprs bind_condition(std::string_view text, std::string_view stream,
                          std::span<const RelationColumn> columns, Catalog& catalog,
                          tree::Script& script) {
  script = parse_expression(text, catalog.settings.dialect);
  const tree::Query& query = *std::get<const tree::Query*>(script.statements.at(0).body);
  Scope scope;
  for (const RelationColumn& column : columns)
    scope.push_back({std::string(stream), column.name, column_at(scope.size(), column.type)});
  return bind_conjuncts({scope, catalog}, query.select->targets.at(0).expr, "a condition");
}

std::vector<std::string> written_terms(const QueryText& query, const BoundExprs& terms) {
  const Tokens tokens = terms.empty() ? Tokens() : scan(query.sql, query.dialect);
  std::vector<std::string> texts;
  for (const BoundExprPtr& term : terms) texts.push_back(written_term(query, tokens, *term));
  return texts;
}

}  // namespace hw::sql
