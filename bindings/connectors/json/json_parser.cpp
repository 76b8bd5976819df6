// The parts of JsonDecoder and JsonExplorer that use simdjson, which is slow to compile.

#include <headwater/rows.hpp>

#include "bindings/connectors/json/json_decoder.hpp"
#include "bindings/connectors/json/json_matcher.hpp"

namespace hw::connectors {
using simdjson::dom::element;
using simdjson::dom::element_type;

class JsonDecoder::Parser {
 public:
  Parser(CellParser& cells, std::span<JsonField> fields)
      : cells_(cells), fields_(fields), matcher_(fields), choices_(fields.size()) {}

  // Finds each column's value, or says why the message is not a JSON object.
  std::string parse(std::string_view message) {
    if (std::string error = message_.parse(message); !error.empty()) return error;
    matcher_.match(message_.root());
    bool needs_spelling = false;
    for (std::size_t column = 0; column < fields_.size(); ++column) {
      const auto& index = (choices_[column] = fields_[column].choose(matcher_.paths(column))).index;
      needs_spelling |= index && is_text(column) && JsonMessage::may_be_respelt(value_of(column));
    }
    if (!needs_spelling || message_.is_verbatim()) return {};
    std::string error = message_.parse(message, true);
    if (error.empty()) matcher_.match(message_.root());
    return error;
  }

  std::optional<Problem> convert(RowBatch& batch) {
    for (std::size_t column = 0; column < fields_.size(); ++column) {
      if (auto problem = convert(column, batch)) return problem;
    }
    return std::nullopt;
  }

  // For the shape of the message that was parsed last. False if a column takes more than a scalar.
  bool find_places(JsonShape& shape) {
    if (!message_.parse(shape.numbered()).empty()) return false;
    matcher_.match(message_.root());
    std::vector<std::size_t> places(fields_.size(), JsonShape::kNoValue);
    for (std::size_t column = 0; column < fields_.size(); ++column) {
      if (!choices_[column].index) continue;
      if (!value_of(column).is_int64()) return false;
      places[column] = value_of(column).get_int64().value_unsafe();
    }
    shape.set_places(std::move(places));
    return true;
  }

 private:
  element value_of(std::size_t column) const {
    return matcher_.value(column, *choices_[column].index);
  }

  bool is_text(std::size_t column) const {
    const headwater_type type = cells_.table().columns[column].type;
    return headwater::has_offsets(type);
  }

  std::optional<Problem> convert(std::size_t column, RowBatch& batch) {
    if (const std::string& problem = choices_[column].problem; !problem.empty()) {
      return Problem{problem, cells_.table().columns[column].name};
    }
    std::string_view text;
    if (choices_[column].index) {
      const element value = value_of(column);
      if (cells_.table().columns[column].is_json && value.is_string()) {
        batch.column(column).set_text(batch.size(), simdjson::minify(value));
        return std::nullopt;
      }
      if (set_directly(value, batch.column(column), batch.size())) return std::nullopt;
      const bool keeps_spelling =
          is_text(column) || batch.column(column).type() == HEADWATER_DOUBLE;
      if (!value.is_null()) {
        text = keeps_spelling ? message_.text_of(value) : message_.plain_text_of(value);
      }
    }
    if (cells_.parse(text, column, batch, batch.size())) return std::nullopt;
    return cells_.why_not(text, column);
  }

  bool set_directly(element value, ColumnCells& cells, std::size_t row) const {
    if (message_.is_verbatim() && value.is_number()) return false;
    if (cells.type() == HEADWATER_BIGINT && value.type() == element_type::INT64) {
      cells.set_integer(row, value.get_int64().value_unsafe());
    } else if (cells.type() == HEADWATER_DOUBLE && value.is_number()) {
      cells.set_real(row, value.get_double().value_unsafe());
    } else if (cells.type() == HEADWATER_TEXT && value.is_string() &&
               value.get_string_length().value_unsafe() == 0) {
      cells.set_text(row, "");  // unlike CSV, JSON can tell it from NULL
    } else {
      return false;
    }
    return true;
  }

  CellParser& cells_;
  std::span<JsonField> fields_;
  JsonMessage message_;
  JsonMatcher matcher_;
  std::vector<JsonField::Choice> choices_;
};

JsonDecoder::JsonDecoder(const Table& table) : cells_(table, NumberParser()) {
  for (const TableColumn& column : table.columns) fields_.emplace_back(column.name, column.field);
  parser_ = std::make_unique<Parser>(cells_, fields_);
  note_keys();
}

JsonDecoder::JsonDecoder(const JsonDecoder& other)
    : cells_(other.cells_),
      fields_(other.fields_),
      learnt_keys_(other.learnt_keys_),
      shapes_(other.shapes_),
      parser_(std::make_unique<Parser>(cells_, fields_)) {}

JsonDecoder::~JsonDecoder() = default;

std::optional<Problem> JsonDecoder::decode(std::string_view message, RowBatch& batch) {
  const bool suits_shapes = message.size() <= JsonShape::kLongestRow && message.starts_with('{') &&
                            message.ends_with('}') && !depends_on_order();
  const JsonShape* known = nullptr;
  was_object_ = true;
  if (suits_shapes) {
    padded_.assign(message).append(LineBuffer::kPadding, '\0');
    const auto [shape, end] = shapes_.match(padded_.data());
    if (end == padded_.data() + message.size()) known = shape;
    if (known != nullptr && known->convert(cells_, batch, batch.size())) return std::nullopt;
    if (known != nullptr) batch.forget_cells();
  }

  std::string error = parser_->parse(message);
  was_object_ = error.empty();
  if (!was_object_) return Problem{std::move(error)};
  bool has_news = false;
  for (JsonField& field : fields_) has_news |= field.take_news();
  if (has_news) note_keys();
  if (auto problem = parser_->convert(batch)) return problem;

  if (suits_shapes && known == nullptr && shapes_.is_worth_learning()) {
    JsonShape shape(message);
    if (shape.match(padded_.data()) != nullptr && parser_->find_places(shape)) {
      shapes_.add(std::move(shape));
    }
  }
  return std::nullopt;
}

class JsonExplorer::Parser : public JsonMessage {
 public:
  void walk(element parent, const std::string& prefix, const Visit& visit) {
    const simdjson::dom::object object = parent.get_object().value_unsafe();
    for (const auto [key, value] : object) {
      const std::string path = prefix + std::string(key);
      if (value.is_object()) {
        walk(value, path + '.', visit);
      } else if (value.is_null()) {
        visit(path, std::nullopt);
      } else {
        visit(path, plain_text_of(value));
      }
    }
  }
};

JsonExplorer::JsonExplorer() : parser_(std::make_unique<Parser>()) {}
JsonExplorer::~JsonExplorer() = default;

bool JsonExplorer::explore(std::string_view message, const Visit& visit) {
  if (!parser_->parse(message).empty()) return false;
  parser_->walk(parser_->root(), "", visit);
  return true;
}

}  // namespace hw::connectors
