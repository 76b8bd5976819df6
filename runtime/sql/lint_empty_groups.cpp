#include "runtime/sql/lint.hpp"

namespace hw::sql {
namespace {

// For after a dot, where a reserved word needs no quotes.
std::string quoted_name(const std::string& name) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyz_0123456789";
  return name.find_first_not_of(kPlain) == std::string::npos && name[0] > '9'
             ? name
             : fmt::format("\"{}\"", name);
}

// A LEFT JOIN that finds the last row before each silence. It is in the terms of the SELECT if that
// groups one stream by a window, and is otherwise an example.
std::string silence_query(Catalog& catalog, const FromItem& from, const BoundExprs& keys) {
  std::string stream = "events";
  std::string time = "ts";
  std::vector<std::string> key_names{"device"};
  Duration silence = kMinute;
  if (!from.left && !from.window_specs.empty() && !keys.empty()) {
    PlanBuilder& builder = catalog.builder;
    stream = quoted_name(builder.stream(builder.node(from.relation.node).stream).name);
    const auto& shape = from.window_specs[0]->shape;
    const auto* grid = std::get_if<WindowGrid>(&shape);
    silence = grid != nullptr ? grid->size() : std::get<plan::Session>(shape).gap;
    key_names.clear();
    for (const BoundExprPtr& key : keys) {
      if (key->kind == ExprKind::column) key_names.push_back(quoted_name(key->text));
      if (key->kind == ExprKind::window_column) time = quoted_name(key->children[0]->text);
    }
  }
  std::string columns;
  std::string equalities;
  for (const std::string& key : key_names) {
    columns += fmt::format("a.{}, ", key);
    equalities += fmt::format("a.{0} = b.{0} AND ", key);
  }
  return fmt::format(
      "SELECT {0}a.{1} AS last_seen FROM {2} a LEFT JOIN {2} b ON {3}b.{1} > a.{1} AND b.{1} <= "
      "a.{1} + INTERVAL '{4}' WHERE b.{1} IS NULL",
      columns, time, stream, equalities, format_duration(silence));
}

// Whether the query itself joins the operands with AND or OR. The ORs that IN and BETWEEN SYMMETRIC
// turn into have operands that nobody meant to be satisfiable.
bool has_written_operands(const BoundExpr& test) {
  return test.kind == ExprKind::all_of ||
         (test.kind == ExprKind::any_of && test.children[0]->location != test.location &&
          test.children[1]->location != test.location);
}

struct EmptyGroupLint {
  Catalog& catalog;
  const FromItem& from;
  const BoundExprs& keys;

  // `wanted` is the value with which `test` helps a row to pass.
  void check(const BoundExpr& test, bool wanted) const {
    if (!test.facts.assumes_rows) return;
    if (test.is_call("not")) return check(*test.children[0], !wanted);
    if (has_written_operands(test)) {
      for (const BoundExprPtr& operand : test.children) check(*operand, wanted);
    } else if (test.facts.range.excludes(wanted ? 1 : 0)) {
      catalog.warnings.add(test.location,
                           "{} is never {}, because a window with no rows makes no group; to "
                           "detect silence, write {}",
                           describe(test), wanted, silence_query(catalog, from, keys));
    }
  }
};

}  // namespace

void lint_empty_groups(Catalog& catalog, const BoundExpr& condition, const FromItem& from,
                       const BoundExprs& keys) {
  EmptyGroupLint{catalog, from, keys}.check(condition, true);
}

}  // namespace hw::sql
