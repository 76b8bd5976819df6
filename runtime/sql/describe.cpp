#include <cctype>

#include "runtime/expr/calendar.hpp"
#include "runtime/sql/term.hpp"

namespace hw::sql {
namespace {

bool is_infix(const Term& term) {
  return term.form == Form::all_of || term.form == Form::any_of ||
         (term.form == Form::builtin && term.parts.size() == 2 &&
          (term.text == "like" || std::isalpha(static_cast<unsigned char>(term.text[0])) == 0));
}

std::string operand(const Term& term) {
  return is_infix(term) ? fmt::format("({})", describe(term)) : describe(term);
}

std::string describe_constant(const Term& term) {
  if (term.is_null) return "NULL";
  if (term.type == kInterval) return fmt::format("INTERVAL '{}'", format_duration(term.number));
  if (term.type == Type::timestamp) return fmt::format("'{}'", format_time(term.number));
  if (term.type == Type::boolean) return term.number != 0 ? "true" : "false";
  if (term.type == Type::bigint) return std::to_string(term.number);
  if (term.type == Type::real) return fmt::format("{}", term.real);
  return term.type == Type::text ? fmt::format("'{}'", excerpt(term.text)) : "'\\x...'";
}

std::string describe_builtin(const Term& term) {
  const Term& first = *term.parts.front();
  const Term& last = *term.parts.back();
  if (term.text == "cast") return fmt::format("{}::{}", operand(first), sql_name(term.type));
  if (term.text == "extract" || term.text == "date_trunc") {
    return fmt::format("{}('{}', {})", term.text,
                       time_field_name(static_cast<TimeField>(first.number)),
                       describe(Terms(term.parts.begin() + 1, term.parts.end())));
  }
  if (!is_infix(term)) return fmt::format("{}({})", term.text, describe(term.parts));
  if ((term.text == "<" || term.text == "<=") && first.form == Form::constant) {
    return fmt::format("{} >{} {}", operand(last), term.text.substr(1), operand(first));
  }
  return fmt::format("{} {} {}", operand(first), term.text, operand(last));
}

std::string describe_choice(const Terms& parts) {
  std::string text = "CASE";
  for (std::size_t when = 0; when + 1 < parts.size(); when += 2) {
    text += fmt::format(" WHEN {} THEN {}", describe(*parts[when]), describe(*parts[when + 1]));
  }
  return fmt::format("{} ELSE {} END", text, describe(*parts.back()));
}

std::string describe_aggregate(const Term& term) {
  const Terms arguments(term.parts.begin(), term.parts.end() - (term.is_filtered ? 1 : 0));
  return fmt::format(
      "{}({}{}){}", term.text, term.is_distinct ? "DISTINCT " : "",
      arguments.empty() ? "*" : describe(arguments),
      term.is_filtered ? fmt::format(" FILTER (WHERE {})", describe(*term.parts.back())) : "");
}

}  // namespace

std::string describe(const Term& term) {
  constexpr std::size_t kMostShown = 200;
  if (term.size > kMostShown && !term.parts.empty()) return "...";
  switch (term.form) {
    case Form::column:
    case Form::edge:
      return excerpt(term.text);
    case Form::constant:
      return describe_constant(term);
    case Form::builtin:
      return describe_builtin(term);
    case Form::user_call:
      return fmt::format("{}({})", term.text, describe(term.parts));
    case Form::all_of:
      return describe(term.parts, " AND ");
    case Form::any_of:
      return describe(term.parts, " OR ");
    case Form::coalesce:
      return fmt::format("coalesce({})", describe(term.parts));
    case Form::choice:
      return describe_choice(term.parts);
    case Form::greatest:
      return fmt::format("greatest({})", describe(term.parts));
    case Form::least:
      return fmt::format("least({})", describe(term.parts));
    case Form::is_null:
      return operand(*term.parts[0]) + " IS NULL";
    case Form::in_list:
      return fmt::format("{} IN ({})", operand(*term.parts[0]),
                         describe(Terms(term.parts.begin() + 1, term.parts.end())));
    case Form::aggregate:
      return describe_aggregate(term);
    case Form::lag:
      return fmt::format("lag({})", describe(*term.parts[0]));
  }
  return {};
}

std::string describe(const Terms& terms, std::string_view separator) {
  constexpr std::size_t kLongest = 300;
  std::string text;
  for (const TermPtr& term : terms) {
    if (!text.empty()) text += separator;
    if (text.size() > kLongest) return text + "...";
    text += term->form == Form::any_of && terms.size() > 1 ? operand(*term) : describe(*term);
  }
  return text;
}

}  // namespace hw::sql
