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
#include "bindings/connectors/rows/table.hpp"

namespace hw::connectors {

// Parses one JSON object after another.
//
// simdjson forgets how a number was written, and refuses a message with one that it cannot hold.
// Where that matters, the message is parsed "verbatim": with each number replaced by its place in
// a list of their spellings.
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
        if (error == simdjson::NUMBER_ERROR && !verbatim) return parse(message, true);
        if (message.find("NaN") != message.npos || message.find("Infinity") != message.npos) {
          return "not valid JSON, in which NaN and Infinity need quotes";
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
      return spell(value.get_double().value_unsafe(), std::chars_format::fixed);
    }
    const std::string_view text = text_of(value);
    double number = 0;
    if (!is_verbatim_ || !value.is_number() || text.find_first_of(".eE") == text.npos ||
        std::from_chars(text.begin(), text.end(), number).ec != std::errc()) {
      return text;
    }
    return spell(number, std::chars_format::fixed);
  }

 private:
  // The length of the number that `text` starts with, or 0 if JSON would not spell one so.
  static std::size_t measure_number(std::string_view text) {
    std::size_t at = 0;
    const auto skip = [&](std::string_view marks) {
      const bool is_there = at < text.size() && marks.find(text[at]) != marks.npos;
      at += is_there ? 1 : 0;
      return is_there;
    };
    const auto skip_digits = [&] {
      const std::size_t start = at;
      while (at < text.size() && is_digit(text[at])) ++at;
      return at > start;
    };
    skip("-");
    if ((!skip("0") && !skip_digits()) || (skip(".") && !skip_digits())) return 0;
    if (!skip("eE")) return at;
    skip("+-");
    return skip_digits() ? at : 0;
  }

  // Copies `json` to `text_`, but leaves it to `append` to write each of its numbers.
  template <class Append>
  std::string_view replace_numbers(std::string_view json, Append append) {
    text_.clear();
    while (!json.empty()) {
      std::size_t size = 1;
      if (json[0] == '"') {
        while (size < json.size() && json[size] != '"') size += json[size] == '\\' ? 2 : 1;
        ++size;
      } else if (json[0] == '-' || is_digit(json[0])) {
        size = json.find_first_not_of("0123456789+-.eE");
      }
      const std::string_view token = json.substr(0, size);
      if (measure_number(token) == token.size()) {
        append(token);
      } else {
        text_ += token;
      }
      json.remove_prefix(token.size());
    }
    return text_;
  }

  std::string_view set_numbers_aside(std::string_view message) {
    numbers_.clear();
    return replace_numbers(message, [&](std::string_view number) {
      text_ += spell(numbers_.size());
      numbers_.push_back(number);
    });
  }

  template <class... Number>
  std::string_view spell(Number... number) {
    return {digits_.begin(), std::to_chars(digits_.begin(), digits_.end(), number...).ptr};
  }

  simdjson::dom::parser parser_;
  Element root_;
  bool is_verbatim_ = false;
  std::vector<std::string_view> numbers_;
  std::string text_;
  std::array<char, 400> digits_{};  // enough for any double without an exponent
};

}  // namespace hw::connectors
