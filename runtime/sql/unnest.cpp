// UNNEST and json_array_elements in FROM.

#include "runtime/sql/functions.hpp"
#include "runtime/sql/join_inputs.hpp"
#include "runtime/sql/json.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/lexer.hpp"

namespace hw::sql {
namespace {

// The array, and the type that its elements get.
std::pair<BoundExprPtr, Type> bind_array(const FunctionCall& call) {
  const bool splits = call.name() == "regexp_split_to_table";
  BoundExprs arguments = call.arguments(splits ? 2 : 1, splits ? 3 : 1);
  for (const BoundExprPtr& argument : arguments) require_row_value(argument, "FROM");
  if (splits) {
    arguments.resize(3, make_text("", call.location()));
    return {call_regex("regexp_split_to_array", arguments, call.location()), Type::text};
  }
  const Type type = arguments[0]->type;
  if (call.name() == "unnest" && container_of(type) == Container::array)
    return {arguments[0], element_of(type)};
  if (call.name() == "unnest" && type != kJson) {
    refuse(
        call.location(),
        "UNNEST takes an array or JSON, not {}; for text, write UNNEST(string_to_array(text, ','))",
        sql_name(type));
  }
  return {coerce(arguments[0], kJson, call.name()),
          call.name().ends_with("_text") ? Type::text : kJson};
}

// A ROW gives a column for each field. Anything else gives one, named as PostgreSQL names it.
Scope name_elements(Catalog& catalog, const tree::TableRef& item, const BoundExprPtr& element) {
  const std::string& function = item.function->text;
  const std::string& qualifier = item.alias.name.text.empty() ? function : item.alias.name.text;
  if (!is_kind(element->type, kRow))
    return {{qualifier, function.starts_with("json") ? "value" : qualifier, element}};
  Scope fields;
  for (const TypedName& field : catalog.row_types[parameter_of(element->type)]) {
    fields.push_back(
        {qualifier, field.name, field_of(catalog, element, {field.name, item.location})});
  }
  return fields;
}

}  // namespace

bool is_unnest(const tree::TableRef& item) {
  return item.kind == tree::TableRef::Kind::function &&
         is_among(item.function->text,
                  "unnest regexp_split_to_table json_array_elements json_array_elements_text "
                  "jsonb_array_elements jsonb_array_elements_text");
}

FromItem bind_unnest(Catalog& catalog, FromItem source, const tree::TableRef& item,
                     const tree::TableRef* join) {
  using Join = tree::TableRef::Join;
  const SqlLocation location = item.location;
  const auto [array, type] = bind_array({Binder{source.scope, catalog}, *item.function});
  FromItem from{.kind = FromItem::Kind::unnest,
                .location = location,
                .scope = std::exchange(source.scope, {}),
                .first_column = source.first_column,
                .window_specs = source.window_specs,
                .columns = {catalog.add_column("element", kJson, location),
                            catalog.add_column("ordinality", Type::bigint, location)},
                .keeps_unmatched = join != nullptr && join->join == Join::left,
                .array = array};
  from.left = std::make_unique<FromItem>(std::move(source));
  from.end_column = catalog.next_column;

  Scope added = name_elements(catalog, item, from_json(from.columns[0], type, catalog.settings));
  const std::string qualifier = added[0].qualifier;
  if (item.has_ordinality) added.push_back({qualifier, "ordinality", from.columns[1]});
  const tree::Names& names = item.alias.columns;
  if (names.size() > added.size())
    refuse(location, "{} names are given for {} columns; remove some", names.size(), added.size());
  for (std::size_t i = 0; i < names.size(); ++i) added[i].column = names[i].text;
  if (names.empty() && added[0].column == "value" && qualifier != "value" && !is_kind(type, kRow)) {
    added.push_back(
        {.qualifier = qualifier, .column = qualifier, .expr = added[0].expr, .is_synonym = true});
  }
  from.scope.insert(from.scope.end(), added.begin(), added.end());
  if (join == nullptr) return from;

  from.on = bind_conjuncts({from.scope, catalog}, join->on, "ON");
  std::erase_if(from.on, [](const BoundExprPtr& condition) {
    return condition->is_value() && condition->number != 0;
  });
  if (join->is_asof || !join->using_columns.empty() ||
      (join->join != Join::inner && (!from.keeps_unmatched || !from.on.empty()))) {
    refuse(location,
           "write CROSS JOIN {0}(...), or LEFT JOIN {0}(...) ON true, and put conditions in WHERE",
           item.function->text);
  }
  return from;
}

SelectBuilder plan_unnest(PlanBuilder& builder, std::uint32_t stream, const FromItem& from,
                          const BoundExprs& filters, const BoundExprs& wanted) {
  BoundExprs before;
  BoundExprs after;
  for (const BoundExprPtr& filter : from.on + filters)
    (can_move_into(*from.left, *filter) ? before : after).push_back(filter);
  const BoundExprs read = find_distinct(wanted + after, ExprKind::column);
  SelectBuilder select =
      plan_from_item(builder, stream, *from.left, before, read + BoundExprs{from.array});
  plan::Unnest unnest{.array = select.project_needed({from.array}, read)[0],
                      .keeps_empty = from.keeps_unmatched};
  const RowLayout carried = select.layout.used_by(read);
  for (const BoundExprPtr& column : carried.exprs())
    unnest.carried.push_back(*select.layout.find(*column));

  select.layout = RowLayout(carried.exprs() + from.columns);
  std::vector<Type> types;
  for (const BoundExprPtr& column : select.layout.exprs())
    types.push_back(stored_type(column->type));
  select.node = builder.add_node({std::move(unnest), {select.node}, types, stream});
  builder.add_description(select.node, "a row for each element of " + describe(*from.array));
  select.filters = after;
  return select;
}

}  // namespace hw::sql
