#include "bindings/connectors/json/json_decoder.hpp"

#include <algorithm>

#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/json/json_message.hpp"
#include "bindings/connectors/rows/cell_parser.hpp"

namespace hw::connectors {
using simdjson::dom::element;
using simdjson::dom::element_type;

class JsonDecoder::Parser {
 public:
  explicit Parser(const Table& table) : cells_(table, NumberParser()) {
    for (const TableColumn& column : table.columns) {
      slots_.push_back(
          {.field = column.field,
           .loose_field = loose_name(column.field),
           .is_text = column.type == HEADWATER_TEXT || column.type == HEADWATER_BYTEA});
    }
  }

  std::optional<Problem> decode(std::string_view message, RowBatch& batch) {
    for (const bool verbatim : {false, true}) {
      if (std::string error = message_.parse(message, verbatim); !error.empty())
        return Problem{error};
      for (Slot& slot : slots_) slot.match = Match::none;
      search(message_.root());
      if (message_.is_verbatim() || std::ranges::none_of(slots_, needs_spelling)) break;
    }
    for (std::size_t column = 0; column < slots_.size(); ++column) {
      if (auto problem = convert(column, batch)) return problem;
    }
    return std::nullopt;
  }

  std::vector<std::string> unseen_columns() const {
    std::vector<std::string> names;
    for (std::size_t column = 0; column < slots_.size(); ++column) {
      if (!slots_[column].seen) names.push_back(cells_.table().columns[column].name);
    }
    return names;
  }

 private:
  enum class Match : std::uint8_t { none, loose, exact };

  struct Slot {
    std::string field;
    std::string loose_field;
    bool is_text = false;
    Match match = Match::none;
    bool ambiguous = false;
    bool seen = false;
    element value;
  };

  static bool needs_spelling(const Slot& slot) {
    return slot.is_text && slot.match != Match::none && JsonMessage::may_be_respelt(slot.value);
  }

  // The parser's limit on depth bounds this recursion.
  void search(element parent) {
    if (parent.is_object()) {
      const simdjson::dom::object object = parent.get_object().value_unsafe();
      for (const auto [key, value] : object) visit(key, value);
    } else {
      const simdjson::dom::array array = parent.get_array().value_unsafe();
      std::size_t index = 0;
      for (const element value : array) visit(std::to_string(index++), value);
    }
  }

  // The usual case, which needs no path.
  bool take_plain_key(std::string_view key, element value) {
    if (!path_.empty() || value.is_object() || value.is_array()) return false;
    bool taken = false;
    for (Slot& slot : slots_) {
      if (slot.field != key) continue;
      offer(slot, Match::exact, value);
      taken = true;
    }
    return taken;
  }

  void visit(std::string_view key, element value) {
    if (take_plain_key(key, value)) return;
    const std::size_t path_size = path_.size(), loose_size = loose_path_.size();
    path_ += key;
    append_loose_name(loose_path_, key);
    bool leads_on = false;
    for (Slot& slot : slots_) {
      if (!slot.loose_field.starts_with(loose_path_)) continue;
      if (slot.loose_field.size() > loose_path_.size()) {
        leads_on = true;
      } else if (slot.field == path_) {
        offer(slot, Match::exact, value);
      } else if (loose_path_.size() > loose_size) {
        offer(slot, Match::loose, value);
      }
    }
    if (leads_on && (value.is_object() || value.is_array())) {
      path_ += '.';
      search(value);
    }
    path_.resize(path_size);
    loose_path_.resize(loose_size);
  }

  static void offer(Slot& slot, Match match, element value) {
    if (match < slot.match) return;
    slot.ambiguous = match == slot.match;
    slot.match = match;
    slot.value = value;
    slot.seen = true;
  }

  std::optional<Problem> convert(std::size_t column, RowBatch& batch) {
    const Slot& slot = slots_[column];
    std::string_view text;
    if (slot.match != Match::none) {
      if (slot.ambiguous) {
        return Problem{"two keys match it", cells_.table().columns[column].name};
      }
      if (set_directly(slot.value, batch.column(column), batch.size())) return std::nullopt;
      if (!slot.value.is_null()) {
        text = slot.is_text ? message_.text_of(slot.value) : message_.plain_text_of(slot.value);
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

  JsonMessage message_;
  CellParser cells_;
  std::vector<Slot> slots_;
  std::string path_;
  std::string loose_path_;
};

JsonDecoder::JsonDecoder(const Table& table) : parser_(std::make_unique<Parser>(table)) {}
JsonDecoder::~JsonDecoder() = default;

std::optional<Problem> JsonDecoder::decode(std::string_view message, RowBatch& batch) {
  return parser_->decode(message, batch);
}

std::vector<std::string> JsonDecoder::unseen_columns() const { return parser_->unseen_columns(); }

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
