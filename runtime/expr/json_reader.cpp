// The only part of the library that includes simdjson, which is slow to compile.

#include "runtime/expr/json_reader.hpp"

#include <simdjson.h>

#include "runtime/expr/casts.hpp"

namespace hw {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr int kMostDepth = 256;

// simdjson goes by a scalar's first byte until it is asked for the value.
bool is_valid_scalar(ondemand::value value, ondemand::json_type type) {
  if (type == ondemand::json_type::string) return value.get_string().error() == simdjson::SUCCESS;
  if (type == ondemand::json_type::number) return value.get_double().error() == simdjson::SUCCESS;
  const std::string_view word = trimmed(value.raw_json_token());
  return word == "true" || word == "false" || word == "null";
}

bool is_valid(simdjson::simdjson_result<ondemand::value> found, int depth) {
  ondemand::value value;
  ondemand::json_type type{};
  if (depth > kMostDepth || std::move(found).get(value) || value.type().get(type)) return false;
  if (type == ondemand::json_type::array) {
    for (auto element : value.get_array()) {
      if (!is_valid(element, depth + 1)) return false;
    }
  } else if (type == ondemand::json_type::object) {
    for (auto member : value.get_object()) {
      if (member.unescaped_key().error() || !is_valid(member.value(), depth + 1)) return false;
    }
  } else {
    return is_valid_scalar(value, type);
  }
  return true;
}

}  // namespace

class JsonReader::Parser {
 public:
  explicit Parser(bool& is_malformed) : is_malformed_(is_malformed) {}

  // The text is put in an array, so that a lone scalar is read as any other value is.
  simdjson::simdjson_result<ondemand::value> open(Text json) {
    is_malformed_ = false;
    std::string padded = std::move(spare_);  // `json` may lie in the last text
    padded.assign("[").append(json).append("]").append(simdjson::SIMDJSON_PADDING, ' ');
    spare_ = std::exchange(padded_, std::move(padded));
    const auto error =
        parser_.iterate(padded_.data(), json.size() + 2, padded_.size()).get(document_);
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error) return error;
    return document_.at(0);
  }

  // Whether the text that was opened last has no second value.
  bool has_one_value() {
    document_.rewind();
    std::size_t count = 0;
    return !document_.count_elements().get(count) && count == 1;
  }

  // False on an error. All errors but a value of another type mean that the text is malformed.
  bool succeeds(simdjson::error_code error) {
    is_malformed_ |= error != simdjson::SUCCESS && error != simdjson::INCORRECT_TYPE;
    return error == simdjson::SUCCESS;
  }

  std::optional<Text> spelling(simdjson::simdjson_result<ondemand::value> value) {
    Text text;
    if (!succeeds(simdjson::to_json_string(value).get(text))) return std::nullopt;
    // The spelling of an array or object runs on to the end of the token after it.
    const bool is_scalar = !text.starts_with('[') && !text.starts_with('{');
    return trimmed(is_scalar ? text : closed(text));
  }

 private:
  static Text closed(Text text) {
    return text.substr(0, text.rfind(text.starts_with('[') ? ']' : '}') + 1);
  }

  bool& is_malformed_;
  std::string padded_;
  std::string spare_;
  ondemand::parser parser_;
  ondemand::document document_;
};

JsonReader::JsonReader() : parser_(std::make_unique<Parser>(is_malformed)) {}
JsonReader::~JsonReader() = default;

void JsonReader::validate(Text json) {
  const bool is_sound = is_valid(parser_->open(json), 0) && parser_->has_one_value();
  is_malformed = !is_sound;
}

std::optional<JsonReader::Text> JsonReader::member(Text json, Text key) {
  ondemand::object object;
  if (!parser_->succeeds(parser_->open(json).get_object().get(object))) return std::nullopt;
  // As in PostgreSQL, the last of two equal keys counts.
  std::optional<Text> found;
  for (auto member : object) {
    Text name;
    if (!parser_->succeeds(member.unescaped_key().get(name))) return std::nullopt;
    if (name == key && !(found = parser_->spelling(member.value()))) return std::nullopt;
  }
  return found;
}

const std::vector<JsonReader::Text>* JsonReader::elements(Text json) {
  ondemand::array array;
  if (!parser_->succeeds(parser_->open(json).get_array().get(array))) return nullptr;
  elements_.clear();
  for (auto element : array) {
    const std::optional<Text> text = parser_->spelling(element);
    if (!text) return nullptr;
    elements_.push_back(*text);
  }
  return &elements_;
}

std::optional<JsonReader::Text> JsonReader::element(Text json, std::int64_t index) {
  const std::vector<Text>* all = elements(json);
  if (all == nullptr) return std::nullopt;
  if (index < 0) index += std::ssize(*all);
  return index >= 0 && index < std::ssize(*all) ? std::optional((*all)[index]) : std::nullopt;
}

std::optional<JsonReader::Text> JsonReader::as_text(Text json) {
  is_malformed = false;
  json = trimmed(json);
  if (json == "null") return std::nullopt;
  if (json.size() < 2 || !json.starts_with('"')) return json;
  if (json.ends_with('"') && json.find('\\') == Text::npos) return json.substr(1, json.size() - 2);
  Text text;
  return parser_->succeeds(parser_->open(json).get_string().get(text)) ? std::optional(text)
                                                                       : std::nullopt;
}

}  // namespace hw
