#include "runtime/sql/functions.hpp"
#include "runtime/sql/json.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/limits.hpp"

namespace hw::sql {
namespace {

// An argument of concat, which in PostgreSQL spells a BOOLEAN t or f, although a cast does not.
BoundExprPtr spelt(const BoundExprPtr& value, SqlLocation location) {
  BoundExprPtr text = cast(value, Type::text, location);
  if (value->type != Type::boolean) return text;
  return call("left", {text, make_integer(1, location)}, location);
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

BoundExprPtr bind_concat(const FunctionCall& written) {
  return concat(written.arguments(1, kMaxArguments), written.location());
}

// Puts the separator before each argument that is not NULL, and cuts the first separator off.
BoundExprPtr bind_concat_with_separator(const FunctionCall& written) {
  const BoundExprs arguments = written.arguments(2, kMaxArguments);
  const SqlLocation location = written.location();
  const BoundExprPtr separator = coerce(arguments[0], Type::text, "concat_ws");
  BoundExprs children;
  for (const BoundExprPtr& part : std::span(arguments).subspan(1)) {
    children.push_back(call("||", {separator, spelt(part, location)}, location));
  }
  const BoundExprPtr one = make_integer(1, location);
  const BoundExprPtr start = call("+", {call("length", {separator}, location), one}, location);
  return call("substring", {concat(children, location), start}, location);
}

// In PostgreSQL, text in place of the positions is a regular expression, even if it is all digits.
BoundExprPtr bind_substring(const FunctionCall& written) {
  const BoundExprs arguments = written.arguments(2, 3);
  const SqlLocation location = written.location();
  const BoundExprPtr& pattern = arguments[1];
  if (pattern->type != Type::text || arguments.back()->type != Type::text) {
    return call("substring", arguments, location);
  }
  if (arguments.size() > 2) refuse(pattern->location, "write the positions without quotes");
  if (pattern->is_value() && pattern->text.find_first_not_of(" -0123456789") == std::string::npos) {
    written.binder.catalog.warnings.add(
        pattern->location,
        "in quotes, this is text to look for, as in PostgreSQL; for a position, remove "
        "the quotes");
  }
  const BoundExprPtr groups =
      call_regex("regexp_match", {arguments[0], pattern, make_text("", location)}, location);
  const BoundExprPtr group =
      subscript(groups, make_integer(1, location), written.settings(), location);
  return amended(group, [&](BoundExpr& first) {
    first.can_fail = arguments[0]->can_fail || !pattern->is_value();
  });
}

}  // namespace hw::sql
