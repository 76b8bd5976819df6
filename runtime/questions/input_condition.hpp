#pragma once

#include "runtime/provenance/model/explanation_cursor.hpp"
#include "runtime/sql/catalog.hpp"

namespace hw::questions {

// A condition on the inputs of one table.
class InputCondition {
 public:
  // Its functions and settings are those of `catalog`, and so are the table's types if it has it.
  // Throws Code::invalid_sql.
  InputCondition(const Stream& table, std::string_view condition, sql::Catalog& catalog);

  // Whether any input of the result passes it.
  bool holds_for_any(const ExplanationCursor& why);

 private:
  const Stream table_;
  ExpressionPtr test_;
  Columns rows_;
};

}  // namespace hw::questions
