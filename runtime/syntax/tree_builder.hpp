#pragma once

#include "runtime/syntax/lexer.hpp"
#include "runtime/syntax/tree.hpp"

namespace hw::sql {

// Where the grammar could go no further. `parse` turns it into advice.
struct SyntaxError {
  SqlLocation location;
};

// What the actions of grammar.y call. The nodes and lists that it returns belong to its script.
class TreeBuilder {
 public:
  using Expr = tree::Expr;
  using Exprs = tree::Exprs;
  using Kind = tree::Expr::Kind;

  TreeBuilder(const Tokens& tokens, Dialect dialect) : tokens_(tokens), dialect_(dialect) {}

  const Token& next_token() { return tokens_[std::min(read_++, tokens_.size() - 1)]; }
  const Token& last_token() const { return tokens_[std::min(read_, tokens_.size()) - 1]; }

  template <class Node>
  Node* make(Node node = {}) {
    return static_cast<Node*>(
        script.nodes.emplace_back(std::make_shared<Node>(std::move(node))).get());
  }
  template <class List>
  static List* add(List* list, typename List::value_type item) {
    list->push_back(std::move(item));
    return list;
  }
  template <class List>
  List* list(typename List::value_type item) {
    return add(make<List>(), std::move(item));
  }
  // An optional list is null if it was left out.
  template <class List>
  static List items(List* list) {
    return list == nullptr ? List() : std::move(*list);
  }
  static tree::Name name(const Token* token) { return {token->text, token->location}; }
  // For a word that is no name, and so is the same in any case.
  static tree::Name word(const Token* token) {
    return {token->word.empty() ? token->text : token->word, token->location};
  }

  // Refuses Flink's syntax in the other dialect, with that dialect's way to say it.
  void only_in_flink(const Token* token, std::string_view advice) const;
  // Refuses a word that the grammar took for a name, unless it is one of `words`.
  static void expect(const Token* token, std::string_view words);

  // ---- Expressions (tree_builder_exprs.cpp)
  Expr* expr(Kind kind, const Token* token, Exprs operands = {}, std::string text = {});
  Expr* literal(Kind kind, const Token* token) { return expr(kind, token, {}, word(token).text); }
  Expr* reference(Kind kind, tree::Names* names);
  Expr* symbol(const Token* token, Exprs operands);
  Expr* logic(Kind kind, const Token* token, Expr* left, Expr* right);
  Expr* negated(const Token* token, Expr* test);
  Expr* in_parentheses(Expr* inner);
  Expr* with_query(Kind kind, const Token* token, const tree::Query* query, Exprs operands = {});
  Expr* cast(SqlLocation location, const Expr* value, const tree::TypeName* type);
  Expr* typed_literal(const Token* text, const tree::TypeName* type);
  Expr* case_of(const Token* token, const Expr* subject, Exprs* branches, const Expr* otherwise);
  Expr* call(const tree::Names& names, Exprs* arguments, tree::Call details = {});
  // A call that has a syntax of its own.
  Expr* special(const Token* token, std::string function, Exprs arguments);
  Expr* try_cast(const tree::Names& names, Exprs* arguments, const tree::TypeName* type);
  // Adds what follows a call's parentheses.
  Expr* finish_call(Expr* call, tree::SortItems* within_group, const Expr* filter,
                    const Token* nulls, const tree::Window* over);
  static tree::SortItem sort_item(const Expr* expr, const Token* direction, const Token* nulls);
  // Where its text begins, which for an operator is before its own location.
  static SqlLocation start_of(const Expr& expr);
  static SqlLocation start_of(const tree::Query& query);
  // One name with dots in it, as the field of a ROW column has.
  static tree::Name dotted(const tree::Names& names);
  static std::int64_t whole_number(const Token* token);
  // Refuses any schema but pg_catalog. Flink's catalogs and databases are left out.
  tree::Name unqualified(const tree::Names& names) const;

  tree::TypeName* type(const tree::Names& names);
  tree::TypeName* nested_type(const Token* kind, std::string_view name,
                              std::vector<tree::TypeName::Field> fields);
  tree::FrameBound* bound(const Token* first, const Expr* offset, const Token* direction);

  // ---- Queries and statements
  tree::Pattern* pattern(tree::Pattern::Kind kind, tree::Pattern* first, const tree::Pattern* next);
  tree::Pattern* repeated(const tree::Pattern* part, std::int64_t least,
                          std::optional<std::int64_t> most);
  tree::TableRef* table(tree::TableRef made, tree::Alias* alias);
  tree::TableRef* join(const tree::TableRef* left, const Token* side, const tree::TableRef* right,
                       tree::TableRef* condition);
  tree::Query* select(tree::Select made);
  tree::Query* union_of(const tree::Query* left, const Token* all, const Token* token,
                        const tree::Query* right);
  tree::Query* with(tree::NamedQueries* named, tree::Query* query);
  void column_attribute(tree::ColumnDefinition* column, const Token* token) const;
  void create_view(const Token* create, tree::Names* words, tree::NamedQuery view);
  void create_table(const Token* create, tree::Names* words, tree::CreateTable* table,
                    const tree::Query* query);
  template <class Body>
  void add_statement(SqlLocation location, Body body) {
    script.statements.push_back({location, std::move(body)});
  }

  tree::Script script;

 private:
  static std::size_t deeper(std::size_t depth, SqlLocation location);
  static std::size_t depth_of(const Exprs& exprs);
  static std::size_t depth_of(const tree::SortItems& items);
  static std::size_t depth_of(const tree::Targets& targets);
  static std::size_t depth_of(const tree::Window& window);

  const Tokens& tokens_;
  const Dialect dialect_;
  std::size_t read_ = 0;
};

[[noreturn]] void refuse_nesting(SqlLocation location);

}  // namespace hw::sql
