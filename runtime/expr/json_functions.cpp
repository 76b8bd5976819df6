#include <algorithm>
#include <charconv>

#include "runtime/base/format.hpp"
#include "runtime/expr/casts.hpp"
#include "runtime/expr/characters.hpp"
#include "runtime/expr/json_reader.hpp"
#include "runtime/expr/kernel.hpp"

// Arrays, maps and nested rows are JSON too, so these also serve them.
namespace hw::kernel {
namespace {

constexpr RowError kNotJson = "not JSON";
constexpr RowError kTooDeep = "the JSON is nested deeper than the limit of 256";

// Gives what `read` makes of the call's reader, and fails the row if the text was malformed.
template <class Read>
auto with_reader(CallContext& call, Read read) {
  auto& reader = call.state<JsonReader>();
  const auto result = read(reader);
  if (reader.is_malformed) call.error = reader.is_too_deep ? kTooDeep : kNotJson;
  return result;
}

template <class Step>
void add_accessors(FunctionRegistry& registry, Type step_type) {
  static constexpr auto kFind = [](JsonReader& reader, Text json, Step step) {
    if constexpr (std::is_same_v<Step, Int>) {
      return reader.element(json, step);
    } else {
      return reader.member(json, step);
    }
  };
  registry.add("->", {kJson, step_type}, kJson, [](CallContext& call, Text json, Step step) {
    return with_reader(call, [&](JsonReader& reader) { return kFind(reader, json, step); });
  });
  registry.add("->>", {kJson, step_type}, kText, [](CallContext& call, Text json, Step step) {
    return with_reader(call, [&](JsonReader& reader) {
      const std::optional<Text> part = kFind(reader, json, step);
      return part ? reader.as_text(*part) : std::nullopt;
    });
  });
}

// A step of a path, as #> takes it: a key, or in an array an index.
std::optional<Text> follow(JsonReader& reader, Text json, Text step) {
  Int index = 0;
  const auto [end, error] = std::from_chars(step.begin(), step.end(), index);
  const bool is_index = trimmed(json).starts_with('[') && error == std::errc() && end == step.end();
  return is_index ? reader.element(json, index) : reader.member(json, step);
}

// As in PostgreSQL, a string counts as a key, alone or in an array.
bool has_key(JsonReader& reader, Text json, Text key) {
  if (trimmed(json).starts_with('"')) return reader.as_text(json) == key;
  if (!trimmed(json).starts_with('[')) return reader.member(json, key).has_value();
  const std::vector<Text>* all = reader.elements(json);
  if (all == nullptr) return false;
  // Copies, as reading a string with escapes ends the loan of the elements.
  const std::vector<std::string> elements(all->begin(), all->end());
  return std::ranges::any_of(elements, [&](const std::string& element) {
    return element.starts_with('"') && reader.as_text(element) == key;
  });
}

Text kind_of(Text json) {
  switch (json.empty() ? 'n' : json[0]) {
    case '{':
      return "object";
    case '[':
      return "array";
    case '"':
      return "string";
    case 't':
    case 'f':
      return "boolean";
    case 'n':
      return "null";
    default:
      return "number";
  }
}

std::string split(RowError& error, Text text, Text separator) {
  std::string array = "[";
  for (bool has_more = !text.empty(); has_more;) {
    const std::size_t end = separator.empty() ? Text::npos : find(text, separator);
    if (array.size() > 1) array += ',';
    append_json_string(array, text.substr(0, end));
    has_more = end != Text::npos;
    if (has_more) text.remove_prefix(end + separator.size());
  }
  return within_limit(error, array += ']');
}

}  // namespace

void add_json_functions(FunctionRegistry& registry) {
  add_accessors<Text>(registry, kText);
  add_accessors<Int>(registry, kInt);
  registry.add("#>", {kJson, kText}, kJson, [](CallContext& call, Text json, Text step) {
    return with_reader(call, [&](JsonReader& reader) { return follow(reader, json, step); });
  });
  registry.add(kJsonAsText, {kJson}, kText, [](CallContext& call, Text json) {
    return with_reader(call, [&](JsonReader& reader) { return reader.as_text(json); });
  });
  registry.add("json_array_length", {kJson}, kInt, [](CallContext& call, Text json) -> Int {
    const auto* all = with_reader(call, [&](JsonReader& reader) { return reader.elements(json); });
    if (all == nullptr && call.error == nullptr) call.error = "not a JSON array";
    return all == nullptr ? 0 : std::ssize(*all);
  });
  registry.add("?", {kJson, kText}, kBool, [](CallContext& call, Text json, Text key) -> Bool {
    return with_reader(call, [&](JsonReader& reader) { return has_key(reader, json, key); });
  });
  registry.add("json_typeof", {kJson}, kText, [](CallContext& call, Text json) {
    return with_reader(call, [&](JsonReader& reader) {
      reader.validate(json, JsonReader::Numbers::python);
      return kind_of(trimmed(json));
    });
  });
  registry.alias("jsonb_array_length", "json_array_length");
  registry.alias("jsonb_typeof", "json_typeof");

  registry.add("cast", {kText}, kJson, [](CallContext& call, Text text) {
    return with_reader(call, [&](JsonReader& reader) {
      reader.validate(text, JsonReader::Numbers::standard);
      return text;
    });
  });
  registry.add("string_to_array", {kText, kText}, contained_in(Container::array, kText),
               [](RowError& error, Text text, Text by) { return split(error, text, by); });
}

}  // namespace hw::kernel
