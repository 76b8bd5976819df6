#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hw {

// Finds the parts of JSON text. A part keeps its own spelling, so no digit of a number is lost.
// What it gives is borrowed until its next call. Each call sets `is_malformed` anew, and reads only
// as much as it needs.
class JsonReader {
 public:
  using Text = std::string_view;

  JsonReader();
  ~JsonReader();

  // Reads all of it. Files may have Python's NaN and Infinity, which the other calls also accept.
  enum class Numbers { standard, python };
  void validate(Text json, Numbers numbers);

  // Each gives nothing if there is no such part. A negative index counts from the end.
  std::optional<Text> member(Text json, Text key);
  std::optional<Text> element(Text json, std::int64_t index);
  // Null unless it is an array.
  const std::vector<Text>* elements(Text json);

  // A string's characters, nothing for null, and the spelling of anything else.
  std::optional<Text> as_text(Text json);

  bool is_malformed = false;
  bool is_too_deep = false;  // the reason, if that is why it is malformed

 private:
  class Parser;

  std::unique_ptr<Parser> parser_;
  std::vector<Text> elements_;
};

}  // namespace hw
