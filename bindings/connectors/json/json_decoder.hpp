#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/connectors/rows/row_batch.hpp"
#include "bindings/connectors/rows/table.hpp"

namespace hw::connectors {

// Turns a JSON object into a row, wherever it came from. A column takes the value whose path, such
// as device.id or tags.0, matches its field as a CSV header would; if there is none, it is NULL.
class JsonDecoder {
 public:
  explicit JsonDecoder(const Table& table);
  ~JsonDecoder();

  // Sets the cells of the batch's next row, which the caller then keeps; or says what is wrong.
  std::optional<Problem> decode(std::string_view message, RowBatch& batch);

  // The columns that no message so far had a value for, not even null.
  std::vector<std::string> unseen_columns() const;

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

// Lists what messages hold, for a table that has yet to be declared.
class JsonExplorer {
 public:
  // Gets a path and its value as text: nothing for null, and JSON for an array.
  using Visit = std::function<void(std::string_view path, std::optional<std::string_view> text)>;

  JsonExplorer();
  ~JsonExplorer();

  // Returns false if the message is not a JSON object.
  bool explore(std::string_view message, const Visit& visit);

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace hw::connectors
