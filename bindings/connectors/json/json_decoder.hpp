#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/connectors/json/json_field.hpp"
#include "bindings/connectors/json/json_shapes.hpp"
#include "bindings/connectors/rows/cell_parser.hpp"
#include "bindings/connectors/text/line_buffer.hpp"

namespace hw::connectors {

// Turns a JSON object into a row, wherever it came from. A column takes the value whose path, such
// as device.id or tags.0, matches its field as a CSV header would; if there is none, it is NULL.
class JsonDecoder {
 public:
  explicit JsonDecoder(const Table& table);
  JsonDecoder(const JsonDecoder& other);
  ~JsonDecoder();

  // Sets the cells of the batch's next row, which the caller then keeps; or says what is wrong.
  std::optional<Problem> decode(std::string_view message, RowBatch& batch);
  // Whether the last message was a JSON object, whatever else was wrong with it.
  bool was_object() const { return was_object_; }
  // Moves rows from the start of the text to the batch, for as long as they have a known shape.
  void decode_familiar(LineBuffer& text, RowBatch& batch);

  // The columns that no message so far had a value for, not even null.
  std::vector<std::string> unseen_columns() const;

  bool depends_on_order() const { return cells_.depends_on_order(); }
  // What it takes for another decoder to go on from here.
  std::string learnt() const { return cells_.learnt() + learnt_keys_; }
  void recall(std::string_view learnt);

 private:
  class Parser;  // the general way, which keeps simdjson's header out of this one

  void note_keys();

  CellParser cells_;
  std::vector<JsonField> fields_;
  std::string learnt_keys_;
  JsonShapes shapes_;
  std::string padded_;
  bool was_object_ = false;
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
