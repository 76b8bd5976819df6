#include "runtime/syntax/tree_builder.hpp"

#include <algorithm>

#include "runtime/base/format.hpp"
#include "runtime/syntax/advice.hpp"
#include "runtime/syntax/limits.hpp"

namespace hw::sql {

using tree::Pattern;
using tree::Query;
using tree::TableRef;

void refuse_nesting(SqlLocation location) {
  refuse(location,
         "the query is nested more than {} deep, counting each operator, JOIN or UNION of a chain; "
         "split it into views, or group long chains with parentheses",
         kMaxDepth);
}

std::size_t TreeBuilder::deeper(std::size_t depth, SqlLocation location) {
  if (depth >= kMaxDepth) refuse_nesting(location);
  return depth + 1;
}

std::size_t TreeBuilder::depth_of(const Exprs& exprs) {
  std::size_t depth = 0;
  for (const Expr* expr : exprs) depth = std::max(depth, expr == nullptr ? 0 : expr->depth);
  return depth;
}

std::size_t TreeBuilder::depth_of(const tree::SortItems& items) {
  std::size_t depth = 0;
  for (const tree::SortItem& item : items) depth = std::max(depth, item.expr->depth);
  return depth;
}

std::size_t TreeBuilder::depth_of(const tree::Targets& targets) {
  std::size_t depth = 0;
  for (const tree::Target& target : targets) depth = std::max(depth, target.expr->depth);
  return depth;
}

std::size_t TreeBuilder::depth_of(const tree::Window& window) {
  return std::max(depth_of(window.partition), depth_of(window.order));
}

void TreeBuilder::only_in_flink(const Token* token, std::string_view advice) const {
  if (dialect_ != Dialect::flink) refuse(token->location, "{}", advice);
}

void TreeBuilder::expect(const Token* token, std::string_view words) {
  if (!is_among(token->word, words)) throw SyntaxError{token->location};
}

// A sequence or a list of alternatives grows in place.
Pattern* TreeBuilder::pattern(Pattern::Kind kind, Pattern* first, const Pattern* next) {
  if (first->kind != kind) {
    first = make(Pattern{.kind = kind,
                         .name = {{}, first->name.location},
                         .parts = {first},
                         .depth = first->depth + 1});
  }
  first->parts.push_back(next);
  first->depth = std::max(first->depth, deeper(next->depth, next->name.location));
  return first;
}

Pattern* TreeBuilder::repeated(const Pattern* part, std::int64_t least,
                               std::optional<std::int64_t> most) {
  const SqlLocation location = part->name.location;
  if (most && (*most < least || *most == 0)) {
    refuse(location,
           "this can never be repeated so often; write {{least, most}}, with most above zero");
  }
  return make(Pattern{Pattern::Kind::repetition,
                      {{}, location},
                      {part},
                      least,
                      most,
                      false,
                      deeper(part->depth, location)});
}

TableRef* TreeBuilder::table(TableRef made, tree::Alias* alias) {
  if (alias != nullptr) made.alias = std::move(*alias);
  if (made.as_of != nullptr) script.looked_up.push_back(made.name.text);
  made.depth = depth_of(Exprs{made.function});
  if (made.query != nullptr) made.depth = deeper(made.query->depth, made.location);
  if (const tree::MatchRecognize* match = made.match) {
    made.depth =
        deeper(std::max({made.left->depth, depth_of(match->partition), depth_of(match->order),
                         depth_of(match->measures), depth_of(match->definitions)}),
               made.location);
  }
  return make(std::move(made));
}

TableRef* TreeBuilder::join(const TableRef* left, const Token* side, const TableRef* right,
                            TableRef* condition) {
  TableRef* made = condition != nullptr ? condition : make<TableRef>();
  made->kind = TableRef::Kind::join;
  made->location = right->location;
  made->left = left;
  made->right = right;
  const std::string_view written = side == nullptr ? "" : std::string_view(side->word);
  made->join = written == "left"    ? TableRef::Join::left
               : written == "right" ? TableRef::Join::right
               : written == "full"  ? TableRef::Join::full
                                    : TableRef::Join::inner;
  made->depth = std::max(deeper(std::max(left->depth, right->depth), made->location),
                         depth_of(Exprs{made->on}));
  return made;
}

Query* TreeBuilder::select(tree::Select made) {
  std::size_t depth = std::max({depth_of(made.targets), depth_of(made.group_by),
                                depth_of(Exprs{made.where, made.having, made.qualify})});
  for (const TableRef* item : made.from) depth = std::max(depth, item->depth);
  for (const tree::Window* window : made.windows) depth = std::max(depth, depth_of(*window));
  return make(Query{.select = make(std::move(made)), .depth = depth});
}

Query* TreeBuilder::union_of(const Query* left, const Token* all, const Token* token,
                             const Query* right) {
  if (all == nullptr) {
    refuse(token->location, "UNION would keep every row for ever to find repeats; write UNION ALL");
  }
  return make(Query{.left = left,
                    .right = right,
                    .depth = deeper(std::max(left->depth, right->depth), token->location)});
}

Query* TreeBuilder::with(tree::NamedQueries* named, Query* query) {
  if (!query->with.empty()) {
    refuse(query->with[0].name.location, "this query has two WITH clauses; make them one");
  }
  for (const tree::NamedQuery& each : *named) {
    query->depth = std::max(query->depth, deeper(each.query->depth, each.name.location));
  }
  query->with = items(named);
  return query;
}

void TreeBuilder::column_attribute(tree::ColumnDefinition* column, const Token* token) const {
  if (column->generated != nullptr && is_among(token->word, "stored virtual")) return;
  if (!is_among(token->word, "not null comment metadata virtual") && token->word != "primary key") {
    throw SyntaxError{token->location};
  }
  only_in_flink(token,
                "constraints and defaults are not supported; remove this, and check rows with "
                "WHERE or fill them in with coalesce");
  column->is_metadata |= token->word == "metadata";
  column->is_primary_key |= token->word == "primary key";
}

namespace {

// TEMPORARY and the like are accepted, as nothing outlasts the query anyway.
void check_modifiers(const tree::Names& words, std::string_view more = {}) {
  for (const tree::Name& word : words) {
    if (is_among(word.text, "temp temporary global local unlogged replace") || word.text == more)
      continue;
    throw SyntaxError{word.location};
  }
}

}  // namespace

void TreeBuilder::create_view(const Token* create, tree::Names* words, tree::NamedQuery view) {
  check_modifiers(*words, "materialized");
  const bool is_output = !words->empty() && words->back().text == "materialized";
  add_statement(create->location, tree::CreateView{std::move(view), is_output});
}

void TreeBuilder::create_table(const Token* create, tree::Names* words, tree::CreateTable* table,
                               const Query* query) {
  check_modifiers(*words);
  if (query == nullptr) return add_statement(create->location, table);
  only_in_flink(create,
                "a table is an input, and has no query; write CREATE VIEW name AS SELECT ...");
  if (!table->columns.empty()) {
    refuse(table->name.location,
           "CREATE TABLE ... AS takes its columns from the query; remove the list");
  }
  add_statement(create->location, tree::CreateView{{table->name, {}, query}, true});
}

}  // namespace hw::sql
