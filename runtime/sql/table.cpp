#include <algorithm>

#include "runtime/expr/zone.hpp"
#include "runtime/sql/catalog.hpp"
#include "runtime/sql/literals.hpp"

namespace hw::sql {
namespace {

// The WITH (...) of a CREATE TABLE, over the defaults.
class TableOptions {
 public:
  TableOptions(ParseNodes written, const QuerySettings& settings) {
    if (!settings.time_zone.empty()) values_["time_zone"] = settings.time_zone;
    for (const ParseNode* node : written) set(*node->def_elem);
  }

  const std::map<std::string, std::string, std::less<>>& all() const { return values_; }
  const std::string& text(const std::string& name) const { return values_.at(name); }
  bool is_given(const std::string& name) const { return locations_.contains(name); }
  SqlLocation location(const std::string& name) const { return locations_.at(name); }

  [[noreturn]] void refuse_value(const std::string& name, std::string_view expected) const {
    refuse(location(name), "{} cannot be '{}'; write {}", name, excerpt(text(name)), expected);
  }

  Duration duration(const std::string& name, Duration least, std::string_view expected) const {
    const std::optional<Duration> value = parse_interval(text(name));
    if (!value || *value < least) refuse_value(name, expected);
    return *value;
  }

  std::optional<Duration> duration_or_off(const std::string& name, Duration least) const {
    if (text(name) == "off") return std::nullopt;
    return duration(name, least, "a length of time such as '5 minutes', or 'off'");
  }

 private:
  void set(const PgQuery__DefElem& option) {
    const std::string name = option.defname;
    if (!values_.contains(name) || *option.defnamespace != '\0') {
      std::vector<std::string_view> known;
      std::string listed;
      for (const auto& [candidate, value] : values_) {
        known.push_back(candidate);
        listed += (listed.empty() ? "; inputs are given when the query is run, and the options are "
                                  : ", ") +
                  candidate;
      }
      refuse(option.location, "there is no table option {}{}", name, suggest(name, known, listed));
    }
    if (!locations_.emplace(name, option.location).second) {
      refuse(option.location, "{} is given twice; remove one", name);
    }
    if (option.arg == nullptr || option.arg->node_case != PG_QUERY__NODE__NODE_STRING) {
      refuse(option.location, "an option's value goes in quotes; write {} = '...'", name);
    }
    values_[name] = name_of(*option.arg);
  }

  std::map<std::string, std::string, std::less<>> values_{
      {"event_time", ""},      {"lateness", "0 seconds"}, {"max_future", "5 minutes"},
      {"idle_timeout", "off"}, {"time_unit", "s"},        {"time_format", ""},
      {"time_zone", "UTC"},    {"null_text", ""}};
  std::map<std::string, SqlLocation> locations_;
};

plan::Table check_options(const TableOptions& options) {
  const std::string& unit = options.text("time_unit");
  if (unit != "s" && unit != "ms" && unit != "us" && unit != "ns") {
    options.refuse_value("time_unit", "'s', 'ms', 'us' or 'ns'");
  }
  if (!TimeZone::find(options.text("time_zone"))) {
    options.refuse_value("time_zone", "a time zone's name, such as 'Europe/Berlin'");
  }
  if (options.is_given("time_format") &&
      options.text("time_format").find('%') == std::string::npos) {
    options.refuse_value("time_format", "a strptime pattern, such as '%d/%m/%Y %H:%M'");
  }
  for (const char* name : {"lateness", "max_future", "idle_timeout"}) {
    if (options.is_given(name) && !options.is_given("event_time")) {
      refuse(options.location(name), "a lookup table has no {}; add event_time = 'column'", name);
    }
  }
  return {options.duration("lateness", 0, "a length of time such as '10 seconds'"),
          options.duration_or_off("max_future", 0), options.duration_or_off("idle_timeout", 1),
          options.all()};
}

std::int32_t find_event_time(const TableOptions& options,
                             const std::vector<RelationColumn>& columns) {
  const std::string& name = options.text("event_time");
  std::vector<std::string_view> known;
  for (const RelationColumn& column : columns) {
    if (column.name == name && column.type != Type::timestamp) {
      refuse(column.location,
             "the event time {} must be a TIMESTAMP; declare it so, and set time_unit if inputs "
             "spell it as a number",
             name);
    }
    if (column.name == name) return static_cast<std::int32_t>(known.size());
    known.push_back(column.name);
  }
  refuse(options.location("event_time"), "there is no column {}{}", excerpt(name),
         suggest(excerpt(name), known, "; name one of the table's TIMESTAMP columns"));
}

}  // namespace

Relation plan_table(Catalog& catalog, const PgQuery__CreateStmt& table, std::uint32_t stream) {
  const SqlLocation location = table.relation->location;
  allow_only(table.base, {"relation", "table_elts", "options", "if_not_exists"}, location);
  const TableOptions options({table.options, table.n_options}, catalog.settings);
  Relation relation{.is_lookup = !options.is_given("event_time")};
  const Timing untimed =
      Timing::none(relation.is_lookup ? "its table is not declared WITH (event_time = 'column')"
                                      : "it is not its table's event_time");
  std::vector<Type> types;
  for (const ParseNode* element : ParseNodes(table.table_elts, table.n_table_elts)) {
    if (element->node_case != PG_QUERY__NODE__NODE_COLUMN_DEF) {
      refuse(location_of(*element, location),
             "constraints and LIKE are not supported; list only columns");
    }
    const PgQuery__ColumnDef& column = *element->column_def;
    allow_only(column.base, {"colname", "type_name", "is_local"}, column.location);
    types.push_back(column_type(*column.type_name));
    relation.columns.push_back({column.colname, types.back(), untimed, column.location});
  }
  if (types.empty()) refuse(location, "a table needs at least one column");

  PlanBuilder& builder = catalog.builder;
  relation.node = builder.add_node({check_options(options), {}, types, stream});
  if (relation.is_lookup) {
    builder.add_description(relation.node, "a lookup table, loaded whole before any stream row");
  } else {
    const std::int32_t time_column = find_event_time(options, relation.columns);
    builder.stream(stream).time_column = time_column;
    relation.columns[time_column].timing = {};
    builder.add_description(
        relation.node,
        fmt::format("event time {}, lateness {}, max_future {}, idle_timeout {}",
                    excerpt(options.text("event_time")), excerpt(options.text("lateness")),
                    excerpt(options.text("max_future")), excerpt(options.text("idle_timeout"))));
  }
  builder.complete_stream(stream, relation);
  return relation;
}

}  // namespace hw::sql
