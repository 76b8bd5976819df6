#include "runtime/sql/functions.hpp"
#include "runtime/sql/limits.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

// An argument of concat, which in PostgreSQL spells a BOOLEAN t or f, although a cast does not.
BoundExprPtr spelt(const BoundExprPtr& value, SqlLocation location) {
  BoundExprPtr text = cast(value, Type::text, location);
  if (value->type != Type::boolean) return text;
  return call("left", {text, make_constant(Type::bigint, {Type::bigint, 1}, location)}, location);
}

// Skips NULLs. It is a balanced tree of ||, so that its depth stays small.
BoundExprPtr concat(std::span<const BoundExprPtr> children, SqlLocation location) {
  if (children.size() == 1) {
    return make_expr(ExprKind::coalesce, Type::text,
                     {spelt(children[0], location), make_text("", location)}, location);
  }
  const std::size_t half = children.size() / 2;
  return call("||",
              {concat(children.first(half), location), concat(children.subspan(half), location)},
              location);
}

}  // namespace

BoundExprPtr bind_concat(const BoundExpr& written) {
  expect_arguments(written, 1, kMaxArguments);
  return concat(written.children, written.location);
}

// Puts the separator before each argument that is not NULL, and cuts the first separator off.
BoundExprPtr bind_concat_with_separator(const BoundExpr& written) {
  expect_arguments(written, 2, kMaxArguments);
  const SqlLocation location = written.location;
  const BoundExprPtr separator = coerce(written.children[0], Type::text, "concat_ws");
  BoundExprs children;
  for (const BoundExprPtr& part : std::span(written.children).subspan(1)) {
    children.push_back(call("||", {separator, spelt(part, location)}, location));
  }
  const BoundExprPtr one = make_constant(Type::bigint, {Type::bigint, 1}, location);
  const BoundExprPtr start = call("+", {call("length", {separator}, location), one}, location);
  return call("substring", {concat(children, location), start}, location);
}

// In PostgreSQL, text in place of the positions is a regular expression, even if it is all digits.
BoundExprPtr bind_substring(const BoundExpr& written, Warnings& warnings) {
  const BoundExprs& arguments = written.children;
  const SqlLocation location = written.location;
  if (arguments.size() < 2 || arguments[1]->type != Type::text ||
      arguments.back()->type != Type::text) {
    return call("substring", arguments, location);
  }
  const BoundExpr& pattern = *arguments[1];
  if (arguments.size() > 2 || !pattern.is_value() ||
      pattern.text.find_first_of("\\^$.|?*+()[]{}") != std::string::npos) {
    refuse(pattern.location,
           "substring takes text here for a regular expression, and those are not supported; "
           "write positions without quotes, or use strpos or split_part");
  }
  if (pattern.text.find_first_not_of(" -0123456789") == std::string::npos) {
    warnings.add(pattern.location,
                 "in quotes, this is text to look for, as in PostgreSQL; for a position, remove "
                 "the quotes");
  }
  const BoundExprPtr sought = default_to_text(arguments[1]);
  const BoundExprPtr zero = make_constant(Type::bigint, {Type::bigint, 0}, location);
  const BoundExprPtr position = call("strpos", {arguments[0], sought}, location);
  return make_expr(
      ExprKind::case_when, Type::text,
      {compare(">", position, zero, location), sought, make_constant(Type::text, {}, location)},
      location);
}

}  // namespace hw::sql
