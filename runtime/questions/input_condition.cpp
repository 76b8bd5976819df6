#include "runtime/questions/input_condition.hpp"

#include "runtime/questions/candidates.hpp"
#include "runtime/sql/condition.hpp"
#include "runtime/syntax/parser.hpp"

namespace hw::questions {

InputCondition::InputCondition(const Stream& table, std::string_view condition,
                               sql::Catalog& catalog)
    : table_(table), rows_(types_of(table)) {
  std::vector<sql::RelationColumn> columns;
  columns.reserve(table.columns.size());
  for (const auto& [name, type, digits] : table.columns)
    columns.push_back({name, type == Type::decimal ? decimal_type(digits) : type});
  // Only the query knows which text is JSON.
  if (const auto declared = catalog.relations.find(table.name);
      declared != catalog.relations.end()) {
    for (sql::RelationColumn& column : columns) {
      const auto own =
          std::ranges::find(declared->second.columns, column.name, &sql::RelationColumn::name);
      if (own != declared->second.columns.end() && stored_type(own->type) == column.type)
        column.type = own->type;
    }
  }
  sql::read_sql(condition, [&] {
    sql::tree::Script script;
    test_ = compile_by_place(
        all_of(sql::bind_condition(condition, table.name, columns, catalog, script)));
  });
}

bool InputCondition::holds_for_any(const ExplanationCursor& why) {
  Buffer<std::uint32_t> passed;
  Failures none;
  for (const ExplanationCursor::InputRun& run : why.input_runs()) {
    if (run.table->index != table_.index) continue;
    for (std::size_t first = 0; first < run.numbers.size(); first += kBatchRows) {
      const std::size_t count = std::min(kBatchRows, run.numbers.size() - first);
      rows_.clear();
      for (std::size_t i = first; i < first + count; ++i) {
        const RowView input = run.input(i);
        for (std::size_t column = 0; column < rows_.width(); ++column)
          rows_[column].append(input.columns[column].value(input.row));
      }
      test_->select({rows_.views(), count}, first_rows(count), passed, none);
      if (!passed.empty()) return true;
    }
  }
  return false;
}

}  // namespace hw::questions
