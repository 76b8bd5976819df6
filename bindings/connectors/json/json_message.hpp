#pragma once

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <new>
#include <string>
#include <vector>

#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/json/json_shape.hpp"
#include "bindings/connectors/json/json_tokens.hpp"
#include "bindings/connectors/rows/table.hpp"

namespace hw::connectors {

// Parses one JSON object after another.
//
// simdjson forgets how a number was written, and refuses a message with one that it cannot hold,
// or with Python's NaN or Infinity. Where that matters, the message is parsed "verbatim": with each
// number replaced by its place in a list of their spellings.
class JsonMessage {
 public:
  using Element = simdjson::dom::element;

  JsonMessage() {
    // simdjson counts the document as a level.
    if (parser_.allocate(4096, kMostJsonDepth + 1) != simdjson::SUCCESS) throw std::bad_alloc();
  }

  // Returns what is wrong with the message, which it borrows, or nothing.
  std::string parse(std::string_view message, bool verbatim = false) {
    if (message.size() > kMostRowBytes) {
      return fmt::format("the message is longer than the limit of {} MiB", kMostRowBytes >> 20);
    }
    is_verbatim_ = verbatim;
    const std::string_view json = verbatim ? set_numbers_aside(message) : message;
    switch (const auto error = parser_.parse(json.data(), json.size()).get(root_)) {
      case simdjson::SUCCESS:
        return root_.is_object() ? "" : "a row must be a JSON object";
      case simdjson::DEPTH_ERROR:
        return fmt::format("the JSON is nested deeper than the limit of {}", kMostJsonDepth);
      case simdjson::UTF8_ERROR:
        return "the JSON is not UTF-8; name a file's encoding, as in --encoding windows-1252";
      default:
        if (!verbatim && (error == simdjson::NUMBER_ERROR || message.find("NaN") != message.npos ||
                          message.find("Infinity") != message.npos)) {
          return parse(message, true);
        }
        if (error == simdjson::NUMBER_ERROR) return "not valid JSON: a number is misspelt";
        return fmt::format("not valid JSON: {}", simdjson::error_message(error));
    }
  }

  Element root() const { return root_; }
  // If so, only the two calls below know the value of a number.
  bool is_verbatim() const { return is_verbatim_; }

  // Whether it takes a verbatim parse to spell the value as it was written. Zero may have a sign.
  static bool may_be_respelt(Element value) {
    if (value.is_int64()) return value.get_int64().value_unsafe() == 0;
    return value.is_number() || value.is_array() || value.is_object();
  }

  // A string's content, or else JSON. Borrowed until the next call.
  std::string_view text_of(Element value) {
    if (value.is_string()) return value.get_string().value_unsafe();
    if (value.is_int64()) {
      const std::int64_t number = value.get_int64().value_unsafe();
      return is_verbatim_ ? numbers_.at(number) : spell(number);
    }
    if (!is_verbatim_) return text_ = simdjson::minify(value);
    return replace_numbers(simdjson::minify(value), [&](std::string_view place) {
      text_ += numbers_.at(std::stoul(std::string(place)));
    });
  }

  // The same, but a number has no exponent or needless zeros, unless it is out of all range.
  std::string_view plain_text_of(Element value) {
    if (value.type() == simdjson::dom::element_type::DOUBLE) {
      return plain_.of(value.get_double().value_unsafe());
    }
    return is_verbatim_ && value.is_number() ? plain_.of(text_of(value)) : text_of(value);
  }

 private:
  // Copies `json` to `text_`, but leaves it to `append` to write each of its numbers.
  template <class Append>
  std::string_view replace_numbers(std::string_view json, Append append) {
    replace_scalars(json, text_, [&](std::string_view token) {
      if (token[0] != '"') padded_.assign(token).append(16, '\0');
      if (token[0] != '"' && end_of_number(padded_.data()) == padded_.data() + token.size()) {
        append(token);
      } else {
        text_ += token;
      }
    });
    return text_;
  }

  std::string_view set_numbers_aside(std::string_view message) {
    numbers_.clear();
    return replace_numbers(message, [&](std::string_view number) {
      text_ += spell(std::ssize(numbers_));
      numbers_.push_back(number);
    });
  }

  std::string_view spell(std::int64_t number) {
    return {digits_.begin(), std::to_chars(digits_.begin(), digits_.end(), number).ptr};
  }

  simdjson::dom::parser parser_;
  Element root_;
  bool is_verbatim_ = false;
  std::vector<std::string_view> numbers_;
  std::string text_;
  std::string padded_;
  std::array<char, 24> digits_{};
  PlainNumber plain_;
};

}  // namespace hw::connectors
