#include <algorithm>
#include <charconv>

#include "runtime/base/text.hpp"
#include "runtime/syntax/tree_builder.hpp"

namespace hw::sql {

using tree::Expr;

Expr* TreeBuilder::expr(Kind kind, const Token* token, Exprs operands, std::string text) {
  const std::size_t depth = operands.empty() ? 0 : deeper(depth_of(operands), token->location);
  return make(Expr{.kind = kind,
                   .location = token->location,
                   .text = std::move(text),
                   .operands = std::move(operands),
                   .depth = depth});
}

Expr* TreeBuilder::reference(Kind kind, tree::Names* names) {
  return make(Expr{.kind = kind, .location = names->front().location, .names = std::move(*names)});
}

// A minus becomes part of its number, so that the least BIGINT can be written.
Expr* TreeBuilder::symbol(const Token* token, Exprs operands) {
  if (token->word != "-" || operands.size() != 1 || operands[0]->kind != Kind::number) {
    return expr(Kind::symbol, token, std::move(operands), token->word);
  }
  const std::string& digits = operands[0]->text;
  Expr* number =
      expr(Kind::number, token, {}, digits.starts_with('-') ? digits.substr(1) : '-' + digits);
  number->depth = deeper(operands[0]->depth, token->location);
  return number;
}

// A chain of AND or of OR is one node. Only parentheses can nest them, and those count as a level.
Expr* TreeBuilder::logic(Kind kind, const Token* token, Expr* left, Expr* right) {
  if (left->kind != kind) {
    left = make(
        Expr{.kind = kind, .location = token->location, .operands = {left}, .depth = left->depth});
  }
  left->operands.push_back(right);
  left->depth = std::max(left->depth, right->depth);
  return left;
}

Expr* TreeBuilder::negated(const Token* token, Expr* test) {
  if (token == nullptr) return test;
  test->location = token->location;
  return expr(Kind::negation, token, {test});
}

Expr* TreeBuilder::in_parentheses(Expr* inner) {
  inner->depth = deeper(inner->depth, inner->location);
  return inner;
}

Expr* TreeBuilder::with_query(Kind kind, const Token* token, const tree::Query* query,
                              Exprs operands) {
  Expr* made = expr(kind, token, std::move(operands));
  made->query = query;
  made->depth = std::max(made->depth, deeper(query->depth, token->location));
  return made;
}

Expr* TreeBuilder::cast(SqlLocation location, const Expr* value, const tree::TypeName* type) {
  return make(Expr{.kind = Kind::cast,
                   .location = location,
                   .operands = {value},
                   .type = type,
                   .depth = deeper(value->depth, location)});
}

Expr* TreeBuilder::typed_literal(const Token* text, const tree::TypeName* type) {
  Expr* made = cast(text->location, literal(Kind::string, text), type);
  made->depth = 0;
  return made;
}

Expr* TreeBuilder::case_of(const Token* token, const Expr* subject, Exprs* branches,
                           const Expr* otherwise) {
  branches->insert(branches->begin(), subject);
  return expr(Kind::case_of, token, std::move(*add(branches, otherwise)));
}

Expr* TreeBuilder::call(const tree::Names& names, Exprs* arguments, tree::Call details) {
  const tree::Name function = unqualified(names);
  const Token at{.location = names.front().location};
  Expr* made = expr(Kind::call, &at, items(arguments),
                    dialect_ == Dialect::flink ? ascii_lower(function.text) : function.text);
  details.is_syntax |= names.size() > 1 && dialect_ != Dialect::flink;
  made->depth = std::max(made->depth, deeper(depth_of(details.order), at.location));
  made->call = make(std::move(details));
  return made;
}

Expr* TreeBuilder::special(const Token* token, std::string function, Exprs arguments) {
  return call({{std::move(function), token->location}}, &arguments, {.is_syntax = true});
}

Expr* TreeBuilder::try_cast(const tree::Names& names, Exprs* arguments,
                            const tree::TypeName* type) {
  const tree::Name function = unqualified(names);
  if (ascii_lower(function.text) != "try_cast" || arguments->size() != 1) {
    refuse(type->name.location, "only CAST and TRY_CAST take a value AS a type");
  }
  Expr* made = cast(function.location, arguments->front(), type);
  made->text = "try_cast";
  return made;
}

Expr* TreeBuilder::finish_call(Expr* call, tree::SortItems* within_group, const Expr* filter,
                               const Token* nulls, const tree::Window* over) {
  tree::Call& details = *call->call;
  if (within_group != nullptr) {
    if (!details.order.empty()) refuse(call->location, "this has two ORDER BY clauses; remove one");
    details.order = items(within_group);
    details.is_within_group = true;
  }
  if (nulls != nullptr) details.ignores_nulls = nulls->word == "ignore nulls";
  details.filter = filter;
  details.over = over;
  const std::size_t inner = std::max(
      {depth_of(details.order), depth_of(Exprs{filter}), over == nullptr ? 0 : depth_of(*over)});
  call->depth = std::max(call->depth, deeper(inner, call->location));
  return call;
}

tree::SortItem TreeBuilder::sort_item(const Expr* expr, const Token* direction,
                                      const Token* nulls) {
  return {expr, direction != nullptr && direction->word == "desc",
          nulls == nullptr ? std::nullopt : std::optional(nulls->word == "nulls first")};
}

SqlLocation TreeBuilder::start_of(const Expr& expr) {
  SqlLocation start = expr.location;
  for (const Expr* operand : expr.operands) {
    if (operand != nullptr && operand->location < expr.location)
      start = std::min(start, start_of(*operand));
  }
  return start;
}

SqlLocation TreeBuilder::start_of(const tree::Query& query) {
  return query.select != nullptr ? query.select->keyword : start_of(*query.left);
}

tree::Name TreeBuilder::dotted(const tree::Names& names) {
  tree::Name whole = names.front();
  for (const tree::Name& part : std::span(names).subspan(1)) whole.text += '.' + part.text;
  return whole;
}

std::int64_t TreeBuilder::whole_number(const Token* token) {
  std::int32_t number = 0;
  const char* end = token->text.data() + token->text.size();
  const auto read = std::from_chars(token->text.data(), end, number);
  if (read.ec != std::errc() || read.ptr != end)
    refuse(token->location, "write a whole number here");
  return number;
}

tree::Name TreeBuilder::unqualified(const tree::Names& names) const {
  if (dialect_ != Dialect::flink && names.size() > (names[0].text == "pg_catalog" ? 2U : 1U)) {
    refuse(names[0].location, "there are no schemas or catalogs; write the name alone");
  }
  return names.back();
}

tree::TypeName* TreeBuilder::type(const tree::Names& names) {
  return make(tree::TypeName{{ascii_lower(unqualified(names).text), names[0].location}});
}

tree::TypeName* TreeBuilder::nested_type(const Token* kind, std::string_view name,
                                         std::vector<tree::TypeName::Field> fields) {
  std::size_t depth = 0;
  for (const tree::TypeName::Field& field : fields) depth = std::max(depth, field.type->depth);
  return make(tree::TypeName{.name = {std::string(name), kind->location},
                             .fields = std::move(fields),
                             .depth = deeper(depth, kind->location)});
}

tree::FrameBound* TreeBuilder::bound(const Token* first, const Expr* offset,
                                     const Token* direction) {
  if (first != nullptr) expect(first, "unbounded current");
  expect(direction, first != nullptr && first->word == "current" ? "row" : "preceding following");
  return make(tree::FrameBound{offset, word(direction)});
}

}  // namespace hw::sql
