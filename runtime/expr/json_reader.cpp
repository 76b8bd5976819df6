// The only part of the library that includes simdjson, which is slow to compile.

#include "runtime/expr/json_reader.hpp"

#include <simdjson.h>

#include <algorithm>

#include "runtime/expr/casts.hpp"

namespace hw {
namespace {

namespace ondemand = simdjson::ondemand;

using Numbers = JsonReader::Numbers;

constexpr int kMostDepth = 256;

bool skip_digits(std::string_view& text) {
  const std::size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
  text.remove_prefix(count);
  return count > 0;
}

bool skip_one_of(std::string_view& text, std::string_view bytes) {
  const bool is_found = !text.empty() && bytes.find(text[0]) != bytes.npos;
  text.remove_prefix(is_found ? 1 : 0);
  return is_found;
}

// simdjson goes by a scalar's first byte until it is asked for the value, and has no value for a
// number beyond the doubles.
bool is_word_or_number(std::string_view text, Numbers numbers) {
  if (text == "true" || text == "false" || text == "null") return true;
  skip_one_of(text, "-");
  if (text == "NaN" || text == "Infinity") return numbers == Numbers::python;
  if (!skip_one_of(text, "0") && !skip_digits(text)) return false;
  if (skip_one_of(text, ".") && !skip_digits(text)) return false;
  if (!skip_one_of(text, "eE")) return text.empty();
  skip_one_of(text, "+-");
  return skip_digits(text) && text.empty();
}

}  // namespace

class JsonReader::Parser {
 public:
  explicit Parser(JsonReader& reader)
      : is_malformed_(reader.is_malformed), is_too_deep_(reader.is_too_deep) {}

  // The text is put in an array, so that a lone scalar is read as any other value is.
  simdjson::simdjson_result<ondemand::value> open(Text json) {
    is_malformed_ = is_too_deep_ = false;
    std::string padded = std::move(spare_);  // `json` may lie in the last text
    padded.assign("[").append(json).append("]").append(simdjson::SIMDJSON_PADDING, ' ');
    spare_ = std::exchange(padded_, std::move(padded));
    const auto error =
        parser_.iterate(padded_.data(), json.size() + 2, padded_.size()).get(document_);
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error) return error;
    return document_.at(0);
  }

  void validate(Text json, Numbers numbers) {
    auto whole = open(json);
    const Text text = trimmed(opened());
    Text token;
    const bool is_sound = text.starts_with('[') || text.starts_with('{')
                              ? is_valid(whole, numbers, 0) && has_ended()
                              : !whole.raw_json_token().get(token) && trimmed(token) == text &&
                                    is_valid(whole, numbers, 0);
    is_malformed_ = !is_sound;
  }

  // After the last part of the outermost array or object. False if more text follows.
  bool has_ended() {
    const char* next = nullptr;
    is_malformed_ |= document_.current_location().get(next) || next != opened().end();
    return !is_malformed_;
  }

  // For the opening of an array or object. A value of another kind is no fault, if it is JSON.
  bool enters(simdjson::error_code error) {
    if (error != simdjson::INCORRECT_TYPE) return succeeds(error);
    validate(opened(), Numbers::python);
    return false;
  }

  bool succeeds(simdjson::error_code error) {
    is_malformed_ |= error != simdjson::SUCCESS;
    return error == simdjson::SUCCESS;
  }

  std::optional<Text> spelling(simdjson::simdjson_result<ondemand::value> value) {
    Text text;
    if (!succeeds(value.raw_json_token().get(text))) return std::nullopt;
    if (text.starts_with('[') || text.starts_with('{')) {
      // The spelling of an array or object runs on to the end of the token after it.
      return succeeds(simdjson::to_json_string(value).get(text)) ? std::optional(closed(text))
                                                                 : std::nullopt;
    }
    text = trimmed(text);
    if (text.starts_with('"') || is_word_or_number(text, Numbers::python)) return text;
    is_malformed_ = true;
    return std::nullopt;
  }

 private:
  Text opened() const {
    return {padded_.data() + 1, padded_.size() - 2 - simdjson::SIMDJSON_PADDING};
  }

  bool is_valid(simdjson::simdjson_result<ondemand::value> found, Numbers numbers, int depth) {
    ondemand::value value;
    if (std::move(found).get(value)) return false;
    const Text token = value.raw_json_token();
    if (token.starts_with('"')) return value.get_string().error() == simdjson::SUCCESS;
    if (!token.starts_with('[') && !token.starts_with('{'))
      return is_word_or_number(trimmed(token), numbers);
    is_too_deep_ = depth == kMostDepth;
    if (is_too_deep_) return false;
    if (token.starts_with('[')) {
      for (auto element : value.get_array()) {
        if (!is_valid(element, numbers, depth + 1)) return false;
      }
    } else {
      for (auto member : value.get_object()) {
        if (member.unescaped_key().error() || !is_valid(member.value(), numbers, depth + 1))
          return false;
      }
    }
    return true;
  }

  static Text closed(Text text) {
    return text.substr(0, text.rfind(text.starts_with('[') ? ']' : '}') + 1);
  }

  bool& is_malformed_;
  bool& is_too_deep_;
  std::string padded_;
  std::string spare_;
  ondemand::parser parser_;
  ondemand::document document_;
};

JsonReader::JsonReader() : parser_(std::make_unique<Parser>(*this)) {}
JsonReader::~JsonReader() = default;

void JsonReader::validate(Text json, Numbers numbers) { parser_->validate(json, numbers); }

std::optional<JsonReader::Text> JsonReader::member(Text json, Text key) {
  ondemand::object object;
  if (!parser_->enters(parser_->open(json).get_object().get(object))) return std::nullopt;
  // As in PostgreSQL, the last of two equal keys counts.
  std::optional<Text> found;
  for (auto member : object) {
    Text name;
    if (!parser_->succeeds(member.unescaped_key().get(name))) return std::nullopt;
    if (name != key) continue;
    found = parser_->spelling(member.value());
    if (!found) return std::nullopt;
  }
  return parser_->has_ended() ? found : std::nullopt;
}

const std::vector<JsonReader::Text>* JsonReader::elements(Text json) {
  ondemand::array array;
  if (!parser_->enters(parser_->open(json).get_array().get(array))) return nullptr;
  elements_.clear();
  for (auto element : array) {
    const std::optional<Text> text = parser_->spelling(element);
    if (!text) return nullptr;
    elements_.push_back(*text);
  }
  return parser_->has_ended() ? &elements_ : nullptr;
}

std::optional<JsonReader::Text> JsonReader::element(Text json, std::int64_t index) {
  const std::vector<Text>* all = elements(json);
  if (all == nullptr) return std::nullopt;
  if (index < 0) index += std::ssize(*all);
  return index >= 0 && index < std::ssize(*all) ? std::optional((*all)[index]) : std::nullopt;
}

std::optional<JsonReader::Text> JsonReader::as_text(Text json) {
  is_malformed = is_too_deep = false;
  json = trimmed(json);
  if (json == "null") return std::nullopt;
  if (json.size() < 2 || !json.starts_with('"')) return json;
  if (json.ends_with('"') && json.find('\\') == Text::npos) return json.substr(1, json.size() - 2);
  Text text;
  return parser_->succeeds(parser_->open(json).get_string().get(text)) ? std::optional(text)
                                                                       : std::nullopt;
}

}  // namespace hw
