#include <cctype>

#include "runtime/expr/calendar.hpp"
#include "runtime/sql/bound_expr.hpp"

namespace hw::sql {
namespace {

bool is_infix(const BoundExpr& expr) {
  return expr.kind == ExprKind::all_of || expr.kind == ExprKind::any_of ||
         (expr.kind == ExprKind::builtin && expr.children.size() == 2 &&
          (expr.text == "like" || std::isalpha(static_cast<unsigned char>(expr.text[0])) == 0));
}

std::string operand(const BoundExpr& expr) {
  return is_infix(expr) ? fmt::format("({})", describe(expr)) : describe(expr);
}

std::string describe_constant(const BoundExpr& expr) {
  if (expr.is_null) return "NULL";
  if (expr.type == kInterval) return fmt::format("INTERVAL '{}'", format_duration(expr.number));
  if (expr.type == kMonths) return fmt::format("INTERVAL '{} months'", expr.number);
  switch (stored_type(expr.type)) {
    case Type::null:
      return "NULL";
    case Type::boolean:
      return expr.number != 0 ? "true" : "false";
    case Type::bigint:
      return std::to_string(expr.number);
    case Type::real:
      return fmt::format("{}", expr.real);
    case Type::decimal:
      return expr.text;
    case Type::text:
      return fmt::format("'{}'", excerpt(expr.text));
    case Type::bytes:
      return "'\\x...'";
    case Type::timestamp:
      return fmt::format("'{}'", format_time(expr.number));
  }
  __builtin_unreachable();
}

std::string describe_builtin(const BoundExpr& expr) {
  const BoundExpr& first = *expr.children.front();
  const BoundExpr& last = *expr.children.back();
  if (expr.text == "cast" || expr.text == kRetype)
    return fmt::format("{}::{}", operand(first), sql_name(expr.type));
  if (expr.text == "extract" || expr.text == "date_trunc") {
    return fmt::format("{}('{}', {})", expr.text,
                       time_field_name(static_cast<TimeField>(first.number)),
                       describe(BoundExprs(expr.children.begin() + 1, expr.children.end())));
  }
  if (!is_infix(expr)) return fmt::format("{}({})", expr.text, describe(expr.children));
  if ((expr.text == "<" || expr.text == "<=") && first.kind == ExprKind::constant) {
    return fmt::format("{} >{} {}", operand(last), expr.text.substr(1), operand(first));
  }
  return fmt::format("{} {} {}", operand(first), expr.text, operand(last));
}

std::string describe_case(const BoundExprs& children) {
  std::string text = "CASE";
  for (std::size_t when = 0; when + 1 < children.size(); when += 2) {
    text +=
        fmt::format(" WHEN {} THEN {}", describe(*children[when]), describe(*children[when + 1]));
  }
  return fmt::format("{} ELSE {} END", text, describe(*children.back()));
}

std::string describe_aggregate(const BoundExpr& expr) {
  BoundExprs arguments = expr.arguments();
  const std::string filter =
      expr.is_filtered ? fmt::format(" FILTER (WHERE {})", describe(*arguments.back())) : "";
  if (expr.is_filtered) arguments.pop_back();
  return fmt::format("{}({}{}){}", expr.text, expr.is_distinct ? "DISTINCT " : "",
                     arguments.empty() ? "*" : describe(arguments), filter);
}

std::string describe_window_function(const BoundExpr& expr) {
  const OverClause& over = *expr.over;
  if (over.kind == OverClause::Kind::frame) return describe_aggregate(expr);
  return fmt::format("{}({}{}){}", expr.text, describe(expr.arguments()),
                     over.end > 1 ? fmt::format(", {}", over.end) : "",
                     over.skips_nulls ? " IGNORE NULLS" : "");
}

}  // namespace

std::string describe(const BoundExpr& expr) {
  constexpr std::size_t kMostShown = 200;
  if (expr.size > kMostShown && !expr.children.empty()) return "...";
  switch (expr.kind) {
    case ExprKind::column:
    case ExprKind::window_column:
      return excerpt(expr.text);
    case ExprKind::constant:
      return describe_constant(expr);
    case ExprKind::builtin:
      return describe_builtin(expr);
    case ExprKind::user_call:
      return fmt::format("{}({})", expr.text, describe(expr.children));
    case ExprKind::all_of:
      return describe(expr.children, " AND ");
    case ExprKind::any_of:
      return describe(expr.children, " OR ");
    case ExprKind::coalesce:
      return fmt::format("coalesce({})", describe(expr.children));
    case ExprKind::case_when:
      return describe_case(expr.children);
    case ExprKind::greatest:
      return fmt::format("greatest({})", describe(expr.children));
    case ExprKind::least:
      return fmt::format("least({})", describe(expr.children));
    case ExprKind::is_null:
      return operand(*expr.children[0]) + " IS NULL";
    case ExprKind::in_list:
      return fmt::format("{} IN ({})", operand(*expr.children[0]),
                         describe(BoundExprs(expr.children.begin() + 1, expr.children.end())));
    case ExprKind::aggregate:
      return describe_aggregate(expr);
    case ExprKind::window_function:
      return describe_window_function(expr);
    case ExprKind::try_or_null:
      return fmt::format("try({})", describe(*expr.children[0]));
    case ExprKind::row_time:
      return "row time";
  }
  return {};
}

std::string describe(const BoundExprs& exprs, std::string_view separator) {
  constexpr std::size_t kLongest = 300;
  std::string text;
  for (const BoundExprPtr& expr : exprs) {
    if (!text.empty()) text += separator;
    if (text.size() > kLongest) return text + "...";
    text += expr->kind == ExprKind::any_of && exprs.size() > 1 ? operand(*expr) : describe(*expr);
  }
  return text;
}

}  // namespace hw::sql
