// The parts of Binder that look names up.

#include <algorithm>

#include "runtime/base/text.hpp"
#include "runtime/sql/binder.hpp"
#include "runtime/sql/json.hpp"
#include "runtime/syntax/lexer.hpp"
#include "runtime/syntax/limits.hpp"

namespace hw::sql {
namespace {

using Names = std::span<const tree::Name>;

std::string with_dots(Names names) {
  std::string joined;
  for (const tree::Name& name : names) joined.append(joined.empty() ? "" : ".").append(name.text);
  return joined;
}

bool is_visible(const ScopeColumn& name, std::string_view qualifier) {
  return qualifier.empty() ? !name.needs_qualifier : name.qualifier == qualifier;
}

// The first name may be a qualifier, and the last ones may be fields of a value.
BoundExprPtr find_names(const Binder& binder, Names names) {
  const SqlLocation location = names[0].location;
  if (names.size() > kMaxPathSteps)
    refuse(location, "a name may have up to {} parts", kMaxPathSteps);
  for (std::size_t count = names.size(); count > 0; --count) {
    BoundExprPtr found =
        count > 1
            ? binder.find_column(names[0].text, with_dots(names.subspan(1, count - 1)), location)
            : nullptr;
    if (!found) found = binder.find_column("", with_dots(names.first(count)), location);
    if (!found || (count < names.size() && !is_kind(found->type, kRow))) continue;
    for (const tree::Name& field : names.subspan(count))
      found = field_of(binder.catalog, found, field);
    return found;
  }
  return binder.outer == nullptr ? nullptr : find_names({*binder.outer, binder.catalog}, names);
}

}  // namespace

BoundExprPtr Binder::find_column(std::string_view qualifier, std::string_view column,
                                 SqlLocation location) const {
  const ScopeColumn* found = nullptr;
  for (const ScopeColumn& name : scope) {
    if (name.column != column || !is_visible(name, qualifier)) continue;
    if (found != nullptr) {
      refuse(location, "more than one stream has a column {0}; write {1}.{0}, for example", column,
             name.qualifier.empty() ? found->qualifier : name.qualifier);
    }
    found = &name;
  }
  return found == nullptr ? nullptr : moved_to(found->expr, location);
}

BoundExprPtr Binder::bind_names(Names names) const {
  if (BoundExprPtr found = find_names(*this, names)) return found;
  const SqlLocation location = names[0].location;
  if (const Scope fields = fields_of(names); !fields.empty()) {
    refuse(location, "{0} is a ROW; name one of its fields, as in {0}.{1}", with_dots(names),
           fields[0].column);
  }
  if (names.size() == 1 || !fields_of(names.first(1)).empty()) {
    return bind_column("", with_dots(names), location);
  }
  const auto is_qualifier = [&](const ScopeColumn& name) {
    return name.qualifier == names[0].text;
  };
  const bool is_outer = outer != nullptr && std::ranges::none_of(scope, is_qualifier) &&
                        std::ranges::any_of(*outer, is_qualifier);
  const Binder owner{is_outer ? *outer : scope, catalog};
  return owner.bind_column(names[0].text, with_dots(names.subspan(1)), location);
}

Scope Binder::fields_of(Names names) const {
  Scope fields;
  if (find_names(*this, names)) return fields;
  for (const std::size_t first : {1, 0}) {
    if (first == names.size() || !fields.empty()) continue;
    const std::string prefix = with_dots(names.subspan(first)) + '.';
    for (const ScopeColumn& name : scope) {
      if (!is_visible(name, first == 0 ? "" : names[0].text) || !name.column.starts_with(prefix))
        continue;
      fields.push_back(
          {"", name.column.substr(prefix.size()), moved_to(name.expr, names[0].location)});
    }
  }
  return fields;
}

BoundExprPtr Binder::bind_column(std::string_view qualifier, std::string_view column,
                                 SqlLocation location) const {
  if (BoundExprPtr expr = find_column(qualifier, column, location)) return expr;
  check_qualifier(qualifier, location);
  std::vector<std::string_view> known;
  std::string listed;
  for (const ScopeColumn& name : scope) {
    if (!qualifier.empty() && name.qualifier != qualifier) continue;
    known.push_back(name.column);
    if (known.size() <= 12) listed += (listed.empty() ? "; there are " : ", ") + name.column;
    if (known.size() == 13) listed += " and more";
  }
  if (is_among(column, "window_start window_end window_time")) {
    refuse(location, "there is no column {}; it comes from TUMBLE, HOP or SESSION in FROM", column);
  }
  if (is_among(
          ascii_lower(column),
          "current_timestamp current_date current_time localtimestamp localtime current_user")) {
    refuse(location, "results cannot depend on the clock or the session; use an event time");
  }
  refuse(location, "there is no column {}{}", column,
         suggest(column, known, listed, is_flink() ? "" : "\""));
}

void Binder::check_qualifier(std::string_view qualifier, SqlLocation location) const {
  std::vector<std::string_view> known;
  for (const ScopeColumn& name : scope) known.push_back(name.qualifier);
  if (qualifier.empty() || std::find(known.begin(), known.end(), qualifier) != known.end()) return;
  refuse(
      location, "nothing in FROM is called {} here{}", qualifier,
      suggest(qualifier, known, "; use the stream's alias, if it has one", is_flink() ? "" : "\""));
}

}  // namespace hw::sql
