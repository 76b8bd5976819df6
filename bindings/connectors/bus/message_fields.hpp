#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bindings/connectors/bus/client.hpp"
#include "bindings/connectors/rows/cell_parser.hpp"

namespace hw::connectors {

// Fills the columns that come from beside a message's value: its topic, key, time and so on.
class MessageFields {
 public:
  // Refuses a field that the bus does not have.
  MessageFields(const Table& table, const BusAddress& address);

  bool empty() const { return fields_.empty(); }
  bool fills(std::string_view column) const;
  bool wants_headers() const;  // or the key
  // Whether a column takes the key as anything but its bytes.
  bool reads_key() const;
  // The table as the decoder of values must see it, to leave those columns alone.
  Table for_values() const;

  // Sets cells of the batch's next row. `key` is the key as text.
  std::optional<Problem> fill(const Message& message, std::string_view key, int partition,
                              RowBatch& batch);

 private:
  enum class Kind : std::uint8_t { topic, level, key, timestamp, header, partition, offset };
  struct Field {
    Kind kind;
    std::size_t level = 0;
    std::string header{};
    std::size_t column = 0;
  };

  static std::optional<Field> parse(std::string_view name);
  headwater_type type_of(const Field& field) const {
    return cells_.table().columns[field.column].type;
  }
  std::string_view text_of(const Field& field, const Message& message, std::string_view key,
                           int partition);

  std::string bus_;
  CellParser cells_;
  std::vector<Field> fields_;
  std::string spelt_;
};

}  // namespace hw::connectors
