#include "runtime/sql/condition.hpp"

#include <algorithm>

#include "runtime/sql/from_item.hpp"
#include "runtime/syntax/lexer.hpp"
#include "runtime/syntax/parser.hpp"

namespace hw::sql {
namespace {

constexpr std::string_view kClauses =
    ", ; where having qualify on group order window union join inner cross asof select";

// The tokens [first, end).
struct Phrase {
  std::size_t first;
  std::size_t end;
};

int nesting_of(const Token& token) {
  return is_among(token.word, "( [ case") ? 1 : is_among(token.word, ") ] end") ? -1 : 0;
}

// LEFT and RIGHT are functions too.
bool starts_clause(const Tokens& tokens, std::size_t at) {
  if (is_among(word_at(tokens, at - 1), ". within")) return false;
  return tokens[at].kind == Token::Kind::end || is_among(tokens[at].word, kClauses) ||
         (is_among(tokens[at].word, "left right full") && word_at(tokens, at + 1) != "(");
}

// The whole condition that has the token `at`. Nothing if that is in a select list.
std::optional<Phrase> condition_around(const Tokens& tokens, std::size_t at) {
  std::size_t first = at;
  for (int depth = 0; first > 0; --first) {
    depth = std::max(depth - nesting_of(tokens[first - 1]), 0);
    if (depth > 0 || word_at(tokens, first - 2) == ".") continue;
    if (tokens[first - 1].word == "select") return std::nullopt;
    if (is_among(tokens[first - 1].word, "where having qualify on")) break;
  }
  std::size_t end = first;
  for (int depth = 0; end + 1 < tokens.size(); ++end) {
    depth += nesting_of(tokens[end]);
    if (depth < 0 || (depth == 0 && end > first && starts_clause(tokens, end))) break;
  }
  return end > at ? std::optional(Phrase{first, end}) : std::nullopt;
}

// The operand of the condition's ANDs that has the token `at`, without parentheses around it.
Phrase term_around(const Tokens& tokens, const Phrase whole, std::size_t at) {
  Phrase term = whole;
  bool is_in_between = false;
  int depth = 0;
  for (std::size_t i = whole.first; i < whole.end; ++i) {
    depth += nesting_of(tokens[i]);
    if (depth > 0) continue;
    if (tokens[i].word == "or") return whole;
    is_in_between |= tokens[i].word == "between";
    if (tokens[i].word != "and" || std::exchange(is_in_between, false)) continue;
    if (i < at) term.first = i + 1;
    if (i > at) term.end = std::min(term.end, i);
  }
  if (tokens[term.first].word != "(" || at == term.first) return term;
  std::size_t closed = term.first;
  for (depth = 1; depth > 0 && closed + 1 < term.end;) depth += nesting_of(tokens[++closed]);
  return closed + 1 == term.end ? term_around(tokens, {term.first + 1, closed}, at) : term;
}

// A term knows only where one of its operators stands.
std::string written_term(const QueryText& query, const Tokens& tokens, const BoundExpr& term) {
  const std::size_t at =
      std::ranges::lower_bound(tokens, term.location, {}, &Token::location) - tokens.begin();
  const std::optional<Phrase> whole =
      at + 1 < tokens.size() ? condition_around(tokens, at) : std::nullopt;
  if (!whole) return describe(term);
  const auto [first, end] = term_around(tokens, *whole, at);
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
