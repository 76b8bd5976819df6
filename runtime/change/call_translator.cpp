#include "runtime/change/call_translator.hpp"

#include "runtime/change/succession.hpp"

namespace hw::change {
namespace {

using namespace engine;
using Kind = Call::Kind;

const plan::Table& plan_of(const plan::Plan& plan, const Stream& table) {
  return std::get<plan::Table>(
      std::ranges::find(plan.nodes, table.index, &plan::PlanNode::stream)->operation);
}

std::vector<Field> given_columns(const plan::Table& plan, const Stream& table) {
  std::vector<Field> given;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (std::ranges::count(plan.generated, column, &plan::Table::Generated::column) == 0)
      given.push_back(table.columns[column]);
  }
  return given;
}

// A recording has the times as they were read then.
std::string other_reading(const plan::Table& recorded, const plan::Table& plan) {
  for (const auto& [name, value] : plan.options) {
    const auto before = recorded.options.find(name);
    const bool spells_times =
        name.ends_with("time_zone") || name.ends_with("time_format") || name.ends_with("time_unit");
    if (spells_times && before != recorded.options.end() && before->second != value) return name;
  }
  return {};
}

}  // namespace

CallTranslator::CallTranslator(const plan::Plan& recorded, Executor& executor)
    : executor_(executor) {
  for (Table* table : executor.dataflow().tables()) {
    std::string& obstacle = obstacles_[table];
    const std::string& name = table->stream().name;
    const Stream* before = old_table(recorded, executor.plan(), table->stream());
    if (before == nullptr) {
      obstacle = fmt::format("the table {} was not recorded", name);
      continue;
    }
    if (const std::string option = other_reading(plan_of(recorded, *before), table->plan());
        !option.empty())
      obstacle = fmt::format("{} was recorded with another {}", name, option);
    const std::vector<Field> given = given_columns(plan_of(recorded, *before), *before);
    Target target{table};
    for (const Field& column : table->given().columns) {
      const auto found = std::ranges::find(given, column.name, &Field::name);
      target.columns.push_back(found - given.begin());
      if (found != given.end() && found->type == column.type) continue;
      std::string known;
      for (const Field& field : given)
        known += fmt::format("{}{} {}", known.empty() ? "" : ", ", field.name, field.type_text());
      obstacle = fmt::format("the column {} {} of {} was not recorded; the recording has {}",
                             column.name, column.type_text(), name, known);
    }
    if (obstacle.empty()) targets_.emplace(before->index, std::move(target));
  }
}

Table* CallTranslator::table_of(const Call& call) const {
  const auto target = targets_.find(call.table);
  return target == targets_.end() || call.kind >= Kind::finish ? nullptr : target->second.table;
}

void CallTranslator::perform(Call call, Payload payload) {
  if (call.kind >= Kind::finish) return executor_.perform(call);
  Table* const table = table_of(call);
  if (table == nullptr || table->watermark() == kEndOfTime) return;
  if (call.kind == Kind::push) {
    columns_.clear();
    for (const std::size_t place : targets_.at(call.table).columns) {
      if (place >= payload.columns.size() ||
          payload.columns[place].type != table->given().columns[columns_.size()].type)
        fail(Code::corrupt, "the recording has rows that do not fit the table {}",
             table->stream().name);
      columns_.push_back(payload.columns[place]);
    }
    payload.columns = columns_;
  }
  call.table = table->stream().index;
  if (call.kind == Kind::drift) return executor_.perform(call);
  Source& source = executor_.source_for(*table, call.partition);
  if (source.partition == nullptr) executor_.perform(source.call(Kind::open), &source);
  if (on_call) on_call(*table, call, payload);
  if (call.kind != Kind::open) executor_.perform(call, &source, payload);
}

}  // namespace hw::change
