#include <algorithm>

#include "runtime/expr/regex.hpp"
#include "runtime/sql/functions.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

// The parameters after the text and the pattern, each as a letter that stands for its default: s
// for a start or a count of 1, z for 0, f for no flags, and r for a replacement, which has none.
constexpr std::pair<std::string_view, std::string_view> kParameters[] = {
    {"regexp_like", "f"},           {"regexp_replace", "rf"},  {"regexp_count", "sf"},
    {"regexp_instr", "sszfz"},      {"regexp_substr", "ssfz"}, {"regexp_match", "f"},
    {"regexp_split_to_array", "f"},
};

std::string_view parameters_of(std::string_view function, const BoundExprs& arguments) {
  if (function == "regexp_replace" && arguments.size() > 3 &&
      (arguments.size() > 4 || arguments[3]->type == Type::bigint)) {
    return "rssf";
  }
  return std::ranges::find_if(kParameters, [&](auto& one) { return one.first == function; })
      ->second;
}

}  // namespace

BoundExprPtr call_regex(std::string_view function, BoundExprs arguments, SqlLocation location) {
  const BoundExprPtr pattern = coerce(arguments[1], Type::text, function);
  const BoundExprPtr flags =
      coerce(arguments[2 + parameters_of(function, arguments).find('f')], Type::text, function);
  const bool is_constant = pattern->is_value() && flags->is_value();
  if (const std::string fault = is_constant ? regex_fault(pattern->text, flags->text) : "";
      !fault.empty()) {
    refuse(pattern->location, "{}", fault);
  }
  if (function != "regexp_replace" && flags->is_value() &&
      flags->text.find('g') != std::string::npos) {
    refuse(flags->location, "only regexp_replace takes the flag g; remove it");
  }
  BoundExprPtr made = call(function, arguments, location);
  if (!is_constant || function != "regexp_like") return made;
  // A test that cannot fail can be pushed below joins.
  return amended(made, [&](BoundExpr& safe) { safe.can_fail = arguments[0]->can_fail; });
}

BoundExprPtr bind_regex_function(const FunctionCall& call) {
  const SqlLocation location = call.location();
  if (call.name() == "regexp_extract") {
    BoundExprs given = call.arguments(2, 3);
    given.resize(3, make_integer(0, location));
    const BoundExprPtr one = make_integer(1, location);
    return call_regex("regexp_substr",
                      {given[0], given[1], one, one, make_text("", location), given[2]}, location);
  }
  BoundExprs arguments = call.name() == "regexp_replace"
                             ? call.arguments(3, 6)
                             : call.arguments(2, 2 + parameters_of(call.name(), {}).size());
  const std::string_view parameters = parameters_of(call.name(), arguments);
  for (const char letter : parameters.substr(arguments.size() - 2)) {
    arguments.push_back(letter == 'f' ? make_text("", location)
                                      : make_integer(letter == 's' ? 1 : 0, location));
  }
  return call_regex(call.name(), std::move(arguments), location);
}

}  // namespace hw::sql
