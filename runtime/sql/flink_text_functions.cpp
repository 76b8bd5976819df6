#include <algorithm>

#include "runtime/sql/flink_functions.hpp"
#include "runtime/sql/typing.hpp"

namespace hw::sql {
namespace {

BoundExprPtr is_empty(const BoundExprPtr& text) {
  return call("=", {coerce(text, Type::text, "this argument"), make_text("", text->location)},
              text->location);
}

BoundExprPtr null_text(SqlLocation location) { return make_constant(Type::text, {}, location); }

// The replacement is plain text.
BoundExprPtr replace_matches(const FunctionCall& call, BoundExprs arguments) {
  const SqlLocation location = call.location();
  arguments[2] =
      call.call("replace", {arguments[2], make_text("\\", location), make_text("\\\\", location)});
  return call_regex("regexp_replace", arguments + BoundExprs{make_text("g", location)}, location);
}

BoundExprPtr matches(const BoundExprPtr& text, const BoundExprPtr& pattern) {
  return call_regex("regexp_like", {text, pattern, make_text("", text->location)}, text->location);
}

BoundExprPtr group_of(const BoundExprPtr& text, const BoundExprPtr& pattern, std::int64_t group) {
  const SqlLocation location = text->location;
  const BoundExprPtr one = make_integer(1, location);
  return call_regex(
      "regexp_substr",
      {text, pattern, one, one, make_text("", location), make_integer(group, location)}, location);
}

}  // namespace

// A start of 0 is the first character, and one below that counts from the end.
BoundExprPtr bind_flink_substring(const FunctionCall& call) {
  BoundExprs arguments = call.arguments(2, 3);
  const SqlLocation location = call.location();
  const BoundExprPtr zero = make_integer(0, location);
  const BoundExprPtr start = coerce(arguments[1], Type::bigint, call.name());
  if (!start->is_value() || start->number < 1) {
    const BoundExprPtr end =
        call.call("+", {call.call("length", {arguments[0]}), make_integer(1, location)});
    const BoundExprPtr from_end = call.call("+", {end, start});
    arguments[1] =
        make_case({call.call("<", {zero, start}), start, call.call("=", {zero, start}),
                   make_integer(1, location), call.call("<=", {from_end, zero}), end, from_end},
                  call.name(), location);
  }
  return try_or_null(call.call("substring", arguments));
}

BoundExprPtr bind_locate(const FunctionCall& call) {
  const BoundExprs arguments = call.arguments(2, call.name() == "locate" ? 3 : 2);
  if (call.name() == "instr") return call.call("strpos", arguments);
  if (arguments.size() == 2) return call.call("strpos", {arguments[1], arguments[0]});
  const SqlLocation location = call.location();
  const BoundExprPtr zero = make_integer(0, location);
  const BoundExprPtr found =
      call.call("strpos", {call.call("substring", {arguments[1], arguments[2]}), arguments[0]});
  const BoundExprPtr skipped = make_expr(
      ExprKind::greatest, Type::bigint,
      {call.call("-", {coerce(arguments[2], Type::bigint, "LOCATE"), make_integer(1, location)}),
       zero},
      location);
  // Empty text is found at 1, wherever the search starts.
  return make_case({call.call("=", {found, zero}), zero, is_empty(arguments[0]), found,
                    call.call("+", {found, skipped})},
                   "LOCATE", location);
}

// An empty separator stands between each two characters.
BoundExprPtr bind_split(const FunctionCall& call) {
  const BoundExprs arguments = call.arguments(2, 2);
  const BoundExprPtr nothing = make_text("", call.location());
  BoundExprPtr parts = call.call("string_to_array", arguments);
  const BoundExprPtr characters = unless(is_empty(arguments[0]), parts, [&] {
    return call_regex("regexp_split_to_array", {arguments[0], nothing, nothing}, call.location());
  });
  return unless(is_empty(arguments[1]), characters, [&] { return parts; });
}

// A negative count takes nothing.
BoundExprPtr bind_end_of_text(const FunctionCall& call) {
  const BoundExprs arguments = call.arguments(2, 2);
  BoundExprPtr count = coerce(arguments[1], Type::bigint, call.name());
  return call.call(call.name(),
                   {arguments[0], unless(is_negative(count), make_integer(0, call.location()),
                                         [&] { return count; })});
}

BoundExprPtr bind_padding(const FunctionCall& call) {
  const BoundExprs arguments = call.arguments(3, 3);
  const BoundExprPtr null = null_text(call.location());
  return unless(is_negative(coerce(arguments[1], Type::bigint, call.name())), null, [&] {
    return unless(is_empty(arguments[2]), null, [&] { return call.call(call.name(), arguments); });
  });
}

// Empty text is found between each two characters, and at both ends.
BoundExprPtr bind_replace(const FunctionCall& call) {
  const BoundExprs arguments = call.arguments(3, 3);
  return unless(is_empty(arguments[1]),
                replace_matches(call, {arguments[0], make_text("", call.location()), arguments[2]}),
                [&] { return call.call("replace", arguments); });
}

// An empty pattern matches nothing.
BoundExprPtr bind_regexp(const FunctionCall& call) {
  const BoundExprs arguments = call.arguments(2, 2);
  return matches(arguments[0],
                 unless(is_empty(arguments[1]), make_text(R"([^\s\S])", call.location()),
                        [&] { return arguments[1]; }));
}

BoundExprPtr bind_regexp_replace(const FunctionCall& call) {
  return replace_matches(call, call.arguments(3, 3));
}

// These are FALSE for NULL.
BoundExprPtr bind_text_test(const FunctionCall& call) {
  const SqlLocation location = call.location();
  const std::string_view pattern =
      call.name() == "is_digit" ? R"(^\p{Nd}+$)"
      : call.name() == "is_alpha"
          ? R"(^\pL+$)"
          : R"(^\s*[-+]?(NaN|Infinity|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?[dDfF]?)\s*$)";
  const BoundExprPtr value = call.arguments(1, 1)[0];
  if (value->type == Type::bigint || value->type == Type::real) {
    const bool holds =
        call.name() == "is_decimal" || (call.name() == "is_digit" && value->type == Type::bigint);
    return holds ? negate(is_null(value)) : make_boolean(false, location);
  }
  const BoundExprPtr text = cast(value, Type::text, location);
  return make_coalesce({matches(text, make_text(pattern, location)), make_boolean(false, location)},
                       location);
}

// What java.net.URL finds, which knows only these protocols.
BoundExprPtr bind_parse_url(const FunctionCall& call) {
  constexpr std::string_view kUrl =
      R"(^((?i:https?|ftp|file))://((?:([^/?#@]*)@)?(\[[^\]]*\]|[^/?#:]*)(?::\d*)?))"
      R"(((/[^?#]*|)(?:\?([^#]*))?)(?:#(.*))?$)";
  constexpr std::string_view kGroups[] = {"PROTOCOL", "AUTHORITY", "USERINFO", "HOST",
                                          "FILE",     "PATH",      "QUERY",    "REF"};
  const SqlLocation location = call.location();
  const BoundExprs arguments = call.arguments(2, 3);
  const auto* const name = std::ranges::find(kGroups, arguments[1]->text);
  if (!arguments[1]->is_value() || name == std::end(kGroups)) {
    refuse(
        arguments[1]->location,
        "write 'PROTOCOL', 'AUTHORITY', 'USERINFO', 'HOST', 'FILE', 'PATH', 'QUERY' or 'REF' here");
  }
  BoundExprPtr part = group_of(call.call("btrim", {arguments[0]}), make_text(kUrl, location),
                               name - std::begin(kGroups) + 1);
  if (arguments.size() == 2) return *name == "PROTOCOL" ? call.call("lower", {part}) : part;
  if (*name != "QUERY") return null_text(location);
  const BoundExprPtr start = call.call("||", {make_text(R"((?:^|&)\Q)", location), arguments[2]});
  return group_of(part, call.call("||", {start, make_text(R"(\E=([^&]*))", location)}), 1);
}

}  // namespace hw::sql
