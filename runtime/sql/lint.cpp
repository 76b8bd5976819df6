#include "runtime/sql/lint.hpp"

namespace hw::sql {
namespace {

void check_division(Catalog& catalog, const BoundExpr& expr) {
  if (!expr.is_call("/") || !expr.facts.is_fractional_in_postgres ||
      catalog.settings.dialect == Dialect::flink)
    return;
  catalog.warnings.add(expr.location,
                       "{} divides BIGINTs and drops the fraction, which PostgreSQL would keep "
                       "here; write ::float8 after an operand to keep it, or ::bigint after each "
                       "to drop it without this warning",
                       describe(expr));
}

void check_utc_literals(Catalog& catalog, const BoundExpr& expr) {
  if (!expr.facts.zoned_table || !catalog.settings.time_zone.empty()) return;
  const plan::PlanNode& table = catalog.builder.node(*expr.facts.zoned_table);
  for (const BoundExprPtr& child : expr.children) {
    if (child->type == Type::boolean || !child->facts.local_literal) continue;
    catalog.warnings.add(child->facts.local_literal->location,
                         "this time has no offset, so it is in UTC, although the table {0} is in "
                         "{1}; give it an offset, or begin the query with SET timezone = '{1}'",
                         catalog.builder.stream(table.stream).name,
                         std::get<plan::Table>(table.operation).options.at("time_zone"));
  }
}

void check_ambiguous_literal(Catalog& catalog, const BoundExpr& expr) {
  const std::optional<LocalLiteral>& literal = expr.facts.local_literal;
  if (!literal || !literal->is_ambiguous) return;
  catalog.warnings.add(literal->location,
                       "this time is ambiguous, as a clock change in {} repeats or skips it, and "
                       "the earliest instant is taken; give it an offset",
                       catalog.settings.time_zone);
}

constexpr void (*kChecks[])(Catalog&, const BoundExpr&) = {
    check_division,
    check_utc_literals,
    check_ambiguous_literal,
};

}  // namespace

void lint_expression(Catalog& catalog, const BoundExpr& expr) {
  for (const auto check : kChecks) check(catalog, expr);
  for (const BoundExprPtr& child : expr.children) lint_expression(catalog, *child);
}

}  // namespace hw::sql
