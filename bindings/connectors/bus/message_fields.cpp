#include "bindings/connectors/bus/message_fields.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::connectors {

// Their prefix keeps them apart from keys that JSON really has, such as @timestamp.
std::optional<MessageFields::Field> MessageFields::parse(std::string_view name) {
  constexpr std::string_view kLevel = "@topic.", kHeader = "@message.header.";
  if (name == "@topic") return Field{Kind::topic};
  if (name == "@message.key") return Field{Kind::key};
  if (name == "@message.timestamp") return Field{Kind::timestamp};
  if (name == "@message.partition") return Field{Kind::partition};
  if (name == "@message.offset") return Field{Kind::offset};
  if (name.starts_with(kHeader)) {
    return Field{Kind::header, 0, std::string(name.substr(kHeader.size()))};
  }
  Field level{Kind::level};
  if (name.size() > kLevel.size() && name.starts_with(kLevel) &&
      std::from_chars(name.begin() + kLevel.size(), name.end(), level.level).ptr == name.end()) {
    return level;
  }
  return std::nullopt;
}

MessageFields::MessageFields(const Table& table, const BusAddress& address)
    : bus_(address.bus), cells_(table, NumberParser()) {
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    std::optional<Field> field = parse(table.columns[column].field);
    if (!field) continue;
    if ((field->kind == Kind::key && bus_ != "kafka") ||
        ((field->kind == Kind::timestamp || field->kind == Kind::offset) && bus_ == "mqtt")) {
      refuse("{}: this bus's messages have no {}", address.url, table.columns[column].field);
    }
    field->column = column;
    fields_.push_back(std::move(*field));
  }
}

bool MessageFields::fills(std::string_view column) const {
  return std::ranges::any_of(fields_, [&](const Field& field) {
    return cells_.table().columns[field.column].name == column;
  });
}

bool MessageFields::wants_headers() const {
  return std::ranges::any_of(fields_, [](const Field& field) {
    return field.kind == Kind::key || field.kind == Kind::header;
  });
}

bool MessageFields::reads_key() const {
  return std::ranges::any_of(fields_, [&](const Field& field) {
    return field.kind == Kind::key && type_of(field) != HEADWATER_BYTEA;
  });
}

Table MessageFields::for_values() const {
  Table table = cells_.table();
  for (const Field& field : fields_) {
    // No key of a JSON object matches this, since it is not UTF-8.
    table.columns[field.column].field.assign(1, '\xff');
    if (std::cmp_equal(field.column, table.time_column)) table.time_column = -1;
  }
  return table;
}

// Empty if the message has none.
std::string_view MessageFields::text_of(const Field& field, const Message& message,
                                        std::string_view key, int partition) {
  switch (field.kind) {
    case Kind::topic:
      return message.topic;
    case Kind::level: {
      const std::vector<std::string_view> levels = topic_levels(bus_, message.topic);
      return field.level < levels.size() ? levels[field.level] : "";
    }
    case Kind::key:
      return message.key && type_of(field) == HEADWATER_BYTEA ? *message.key : key;
    case Kind::timestamp:
      if (!message.time) return {};
      return spelt_ = type_of(field) == HEADWATER_TEXT ? format_time(*message.time)
                                                       : std::to_string(*message.time / 1000);
    case Kind::header:
      for (auto header = message.headers.rbegin(); header != message.headers.rend(); ++header) {
        if (equal_ignoring_case(header->name, field.header)) return header->value;
      }
      return {};
    case Kind::partition:
      return spelt_ = std::to_string(partition);
    case Kind::offset:
      return spelt_ = std::to_string(message.number);
  }
  return {};
}

std::optional<Problem> MessageFields::fill(const Message& message, std::string_view key,
                                           int partition, RowBatch& batch) {
  const std::size_t row = batch.size();
  for (const Field& field : fields_) {
    ColumnCells& cells = batch.column(field.column);
    cells.forget_from(row);
    if (field.kind == Kind::timestamp && message.time && cells.type() == HEADWATER_TIMESTAMP) {
      cells.set_integer(row, *message.time);
      continue;
    }
    const std::string_view text = text_of(field, message, key, partition);
    if (cells.type() == HEADWATER_BYTEA && !text.empty() &&
        (field.kind == Kind::key || field.kind == Kind::header)) {
      cells.set_text(row, text);
    } else if (!cells_.parse(text, field.column, batch, row)) {
      return cells_.why_not(text, field.column);
    }
  }
  return std::nullopt;
}

}  // namespace hw::connectors
