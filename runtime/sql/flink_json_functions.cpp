#include <map>

#include "runtime/expr/casts.hpp"
#include "runtime/sql/flink_functions.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/limits.hpp"

namespace hw::sql {
namespace {

// A path such as 'lax $.a[0]['b c']'. What a strict one lacks is an error. To a lax one it is
// empty, as is text that is not JSON.
struct JsonPath {
  bool is_lax = false;
  BoundExprs steps;
};

// Null if the text does not start with one.
BoundExprPtr take_step(std::string_view& rest, SqlLocation location) {
  if (rest.starts_with(".[")) rest.remove_prefix(1);
  const bool is_bracketed = rest.starts_with('[');
  const std::size_t end =
      is_bracketed ? rest.find(']') : std::min(rest.find_first_of(".[", 1), rest.size());
  if (end == rest.npos || end < 2 || (!is_bracketed && rest[0] != '.')) return nullptr;
  const std::string_view step = rest.substr(1, end - 1);
  rest.remove_prefix(end + (is_bracketed ? 1 : 0));
  if (!is_bracketed)
    return step.find_first_of("*()") == step.npos ? make_text(step, location) : nullptr;
  if (step.size() > 1 && step.back() == step[0] && (step[0] == '\'' || step[0] == '"'))
    return make_text(step.substr(1, step.size() - 2), location);
  if (step.size() > 9 ||
      step.find_first_not_of("0123456789", step[0] == '-' && step.size() > 1 ? 1 : 0) != step.npos)
    return nullptr;
  return make_integer(std::stoi(std::string(step)), location);
}

JsonPath read_path(const BoundExpr& written) {
  std::string_view rest = trimmed(written.text);
  JsonPath path{rest.starts_with("lax ")};
  if (path.is_lax || rest.starts_with("strict ")) rest = trimmed(rest.substr(rest.find(' ')));
  bool is_sound = written.is_untyped && rest.starts_with('$');
  for (rest.remove_prefix(is_sound ? 1 : 0); is_sound && !rest.empty();) {
    path.steps.push_back(take_step(rest, written.location));
    is_sound = path.steps.back() && path.steps.size() <= kMaxPathSteps;
  }
  if (is_sound) return path;
  refuse(written.location,
         "write a path of up to {} keys and indexes here, such as '$.items[0].name'; wildcards and "
         "filters are not supported",
         kMaxPathSteps);
}

BoundExprPtr without_spaces(const BoundExprPtr& json) {
  const SqlLocation location = json->location;
  return call_regex("regexp_replace",
                    {json, make_text(R"(("(?:[^"\\]|\\.)*")|\s+)", location),
                     make_text(R"(\1)", location), make_text("g", location)},
                    location);
}

}  // namespace

BoundExprPtr bind_json_function(const FunctionCall& call) {
  const SqlLocation location = call.location();
  BoundExprs arguments;
  std::map<std::string, BoundExprPtr> clauses;
  for (const tree::Expr* operand : call.written.operands) {
    if (operand->kind != tree::Expr::Kind::named) {
      arguments.push_back(call.binder.bind(*operand));
    } else if (operand->text.starts_with("error ")) {
      refuse(
          operand->location,
          "ERROR ON EMPTY and ERROR ON ERROR are not supported; give a DEFAULT, or test for NULL");
    } else {
      clauses[operand->text] = call.binder.bind(*operand->operands[0]);
    }
  }
  if (arguments.size() != 2) refuse(location, "{} takes a text and a path", call.name());
  const auto clause = [&](const std::string& name, const BoundExprPtr& otherwise) {
    return clauses.contains(name) ? clauses[name] : otherwise;
  };
  const JsonPath path = read_path(*arguments[1]);
  const BoundExprPtr null = make_null(location);
  const BoundExprPtr text = coerce(arguments[0], Type::text, call.name());
  const BoundExprPtr whole =
      apply_builtin(*find_builtin("cast", {Type::text}, kJson), {text}, kJson, location);
  BoundExprPtr part = whole;
  for (const BoundExprPtr& step : path.steps) part = call.call("->", {part, step});
  const BoundExprPtr is_nested = call.call(
      "regexp_like",
      {retyped(part, Type::text), make_text("^\\s*[[{]", location), make_text("", location)});

  BoundExprPtr found;
  BoundExprPtr on_empty = clause("on empty", null);
  BoundExprPtr on_error = clause("on error", null);
  if (call.name() == "json_exists") {
    found = make_case({is_null(call.call(kJsonAsText, {part})), null, make_boolean(true, location)},
                      call.name(), location);
    on_empty = make_boolean(false, location);
    on_error = clause("on error", on_empty);
  } else if (call.name() == "json_query") {
    found = make_case({is_nested, without_spaces(retyped(part, Type::text)), null}, call.name(),
                      location);
  } else {
    const Type type = clause("returning", text)->type;
    found =
        cast(make_case({is_nested, null, call.call(kJsonAsText, {part})}, call.name(), location),
             type, location);
    on_empty = cast(on_empty, type, location);
    on_error = cast(on_error, type, location);
  }
  found = try_or_null(found);
  const BoundExprPtr& otherwise = path.is_lax ? on_empty : on_error;
  if (otherwise->is_null) return found;
  return make_coalesce({found, make_case({is_null(text), null, otherwise}, call.name(), location)},
                       location);
}

}  // namespace hw::sql
