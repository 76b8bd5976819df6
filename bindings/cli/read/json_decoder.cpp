#include "bindings/cli/read/json_decoder.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <new>

#include "bindings/cli/base/text.hpp"
#include "bindings/cli/read/cell_parser.hpp"

namespace hw::cli {
namespace {

using simdjson::dom::element;
using simdjson::dom::element_type;

class MessageParser {
 public:
  MessageParser() {
    // simdjson counts the document as a level.
    if (parser_.allocate(4096, kMostJsonDepth + 1) != simdjson::SUCCESS) throw std::bad_alloc();
  }

  // Returns what is wrong with the message, or nothing.
  std::string parse(std::string_view message, element& root) {
    if (message.size() > kMostRowBytes) {
      return fmt::format("the message is longer than the limit of {} MiB", kMostRowBytes >> 20);
    }
    switch (const auto error = parser_.parse(message.data(), message.size()).get(root)) {
      case simdjson::SUCCESS:
        return root.is_object() ? "" : "a row must be a JSON object";
      case simdjson::DEPTH_ERROR:
        return fmt::format("the JSON is nested deeper than the limit of {}", kMostJsonDepth);
      case simdjson::UTF8_ERROR:
        return "the JSON is not UTF-8; name a file's encoding, as in --encoding windows-1252";
      default:
        if (message.find("NaN") != message.npos || message.find("Infinity") != message.npos) {
          return "not valid JSON, in which NaN and Infinity need quotes";
        }
        if (error == simdjson::NUMBER_ERROR)
          return "a JSON number is misspelt, or needs quotes for its size";
        return fmt::format("not valid JSON: {}", simdjson::error_message(error));
    }
  }

  // A string's content, a number in full, or else JSON. Borrowed until the next call.
  std::string_view text_of(element value) {
    if (value.is_string()) return value.get_string().value_unsafe();
    if (value.type() == element_type::INT64) return spell(value.get_int64().value_unsafe());
    if (value.type() != element_type::DOUBLE) return text_ = simdjson::minify(value);
    return spell(value.get_double().value_unsafe(), std::chars_format::fixed);
  }

 private:
  template <class... Number>
  std::string_view spell(Number... number) {
    return {digits_.begin(), std::to_chars(digits_.begin(), digits_.end(), number...).ptr};
  }

  simdjson::dom::parser parser_;
  std::string text_;
  std::array<char, 400> digits_{};  // enough for any double without an exponent
};

}  // namespace

class JsonDecoder::Parser {
 public:
  explicit Parser(const Table& table) : cells_(table, NumberParser()) {
    for (const TableColumn& column : table.columns) {
      slots_.push_back({.field = column.field, .loose_field = loose_name(column.field)});
    }
  }

  std::optional<Problem> decode(std::string_view message, RowBatch& batch) {
    element root;
    if (std::string error = messages_.parse(message, root); !error.empty()) return Problem{error};
    for (Slot& slot : slots_) slot.match = Match::none;
    search(root);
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
    Match match = Match::none;
    bool ambiguous = false;
    bool seen = false;
    element value;
  };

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
      if (!slot.value.is_null()) text = messages_.text_of(slot.value);
    }
    if (cells_.parse(text, column, batch, batch.size())) return std::nullopt;
    return cells_.why_not(text, column);
  }

  static bool set_directly(element value, ColumnCells& cells, std::size_t row) {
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

  MessageParser messages_;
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

class JsonExplorer::Parser : public MessageParser {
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
        visit(path, text_of(value));
      }
    }
  }
};

JsonExplorer::JsonExplorer() : parser_(std::make_unique<Parser>()) {}
JsonExplorer::~JsonExplorer() = default;

bool JsonExplorer::explore(std::string_view message, const Visit& visit) {
  element root;
  if (!parser_->parse(message, root).empty()) return false;
  parser_->walk(root, "", visit);
  return true;
}

}  // namespace hw::cli
