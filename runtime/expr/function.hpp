#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/columns/column.hpp"

namespace hw {

// A function that the embedding program adds to SQL.
class UserFunction {
 public:
  virtual ~UserFunction() = default;

  // Appends to the empty `result` one value for each row or, for an aggregate, one value in all.
  // Returns an error message if it fails.
  virtual std::optional<std::string> call(std::span<const ColumnView> arguments, std::size_t rows,
                                          Column& result) const = 0;

  std::string name;  // in lower case
  bool is_aggregate = false;
  std::vector<Type> argument_types;
  Type result_type = Type::null;
};

using UserFunctions = std::vector<std::shared_ptr<const UserFunction>>;

}  // namespace hw
