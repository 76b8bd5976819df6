#include "tests/support/property/bags.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

namespace headwater::test {
namespace {

std::string values_of(std::string_view view, Micros ts, Cell k, Cell v) {
  return fmt::format("{} {} {} {}", view, ts, show(k), show(v));
}

std::string in_full(const std::string& values, Micros time, const std::set<std::string>& inputs) {
  std::string text = fmt::format("{} at {} from", values, time);
  for (const std::string& id : inputs) text += " " + id;
  return text;
}

Cell cell_of(Value value) {
  if (value.is_null()) return std::nullopt;
  return value.type() == HEADWATER_TEXT ? std::stoll(std::string(value.string())) : value->integer;
}

}  // namespace

std::vector<Value> cells_of(const Model& model, const ModelTable& table, std::size_t index) {
  static std::set<std::string> texts;
  const ModelRow& row = table.offered[index];
  Value key = row.k;
  if (row.k && model.has_text_keys) key = *texts.insert(fmt::format("{:02}", *row.k)).first;
  if (&table == &model.lookup) return {key, row.v};
  return {Time(Duration(row.ts)), key, row.v};
}

std::string model_id(headwater_id id) {
  id.partition = 0;
  return to_string(id);
}

std::string values_of(const Results& results, std::size_t row) {
  return values_of(results.view().name(), results.at(row, 0)->integer, cell_of(results.at(row, 1)),
                   cell_of(results.at(row, 2)));
}

std::string in_full(ExplanationView why) {
  std::set<std::string> inputs;
  for (const Row input : why.inputs()) inputs.insert(model_id(input->id));
  EXPECT_EQ(inputs.size(), why.inputs().size());
  const Row row = why.result();
  return in_full(
      values_of(row.stream().name(), row["ts"]->integer, cell_of(row["k"]), cell_of(row["v"])),
      row->time, inputs);
}

Expected results_of(const Model& model) {
  Bag values;
  Bag explained;
  for (const ModelStream& view : model.streams) {
    for (const ModelRow& row : view.is_output ? view.rows : std::vector<ModelRow>()) {
      const auto added = values.insert(values_of(view.name, row.ts, row.k, row.v));
      explained.insert(in_full(*added, row.time, row.inputs));
    }
  }
  return {values, explained};
}

std::string batch_results(const Model& model) {
  std::string sql;
  for (const ModelStream& view : model.streams) {
    if (!view.is_output) continue;
    sql += fmt::format(
        "{1}SELECT '{0} ' || ts || ' ' || coalesce('' || k, 'NULL') || ' ' || coalesce('' || v, "
        "'NULL') FROM {0}",
        view.name, sql.empty() ? "" : " UNION ALL ");
  }
  return sql;
}

void expect_same(const Bag& got, const Bag& expected, std::string_view what) {
  Lines extra;
  Lines missing;
  std::ranges::set_difference(got, expected, std::back_inserter(extra));
  std::ranges::set_difference(expected, got, std::back_inserter(missing));
  EXPECT_EQ(extra, missing) << what;
}

}  // namespace headwater::test
