#include <utf8cpp/utf8/unchecked.h>

#include <algorithm>
#include <clocale>
#include <cwctype>
#include <iterator>

#include "runtime/expr/characters.hpp"
#include "runtime/expr/kernel.hpp"

// Positions and lengths count characters, not bytes.
namespace hw::kernel {
namespace {

std::string convert_case(Text text, wint_t (*convert)(wint_t, locale_t)) {
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (unicode == nullptr) fail(Code::unsupported, "changing case needs the C.UTF-8 locale");
  std::string result;
  for (const char* at = text.begin(); at < text.end();) {
    utf8::unchecked::append(convert(utf8::unchecked::next(at), unicode),
                            std::back_inserter(result));
  }
  return result;
}

// Backtracks only to the latest %, so the work is at most the two lengths multiplied.
Bool like(RowError& error, Text text, Text pattern) {
  const std::size_t escapes = pattern.size() - (pattern.find_last_not_of('\\') + 1);
  if (escapes % 2 != 0) {
    error = "a LIKE pattern must not end with its escape character";
    return 0;
  }
  std::optional<Text> retry_pattern;
  Text retry_text;
  while (!text.empty()) {
    const std::size_t literal = pattern.starts_with('\\') ? 1 : 0;
    if (pattern.starts_with('%')) {
      pattern.remove_prefix(1);
      if (pattern.empty()) return 1;
      retry_pattern = pattern;
      retry_text = text;
    } else if (pattern.starts_with('_')) {
      pattern.remove_prefix(1);
      text = after(text, 1);
    } else if (!pattern.empty() && pattern[literal] == text.front()) {
      pattern.remove_prefix(literal + 1);
      text.remove_prefix(1);
    } else if (retry_pattern) {
      pattern = *retry_pattern;
      text = retry_text = after(retry_text, 1);
    } else {
      return 0;
    }
  }
  return pattern.find_first_not_of('%') == Text::npos;
}

// Rewrites a pattern to use the backslash in place of `escape`.
std::string like_escape(RowError& error, Text pattern, Text escape) {
  if (length(escape) > 1) error = "ESCAPE takes one character";
  std::string result;
  for (bool escaped = false; !pattern.empty(); pattern = after(pattern, 1)) {
    const Text character = head(pattern, 1);
    const bool escapes = !escaped && character == escape;
    if (escapes || (!escaped && character == "\\")) result += '\\';
    if (!escapes) result += character;
    escaped = escapes;
  }
  return result;
}

Text trim_left(Text text, Text set) {
  while (!text.empty() && find(set, head(text, 1)) != Text::npos) text = after(text, 1);
  return text;
}

Text trim_right(Text text, Text set) {
  while (!text.empty()) {
    std::size_t last = text.size() - 1;
    while (!starts_character(text[last])) --last;
    if (find(set, text.substr(last)) == Text::npos) break;
    text = text.substr(0, last);
  }
  return text;
}

// Appends, unless the result would pass the limit.
void append_checked(RowError& error, std::string& result, Text more) {
  if (result.size() + more.size() > kMaxRowBytes) {
    error = kTextTooLong;
  } else {
    result += more;
  }
}

std::string concatenate(RowError& error, Text first, Text second) {
  std::string result(first);
  append_checked(error, result, second);
  return result;
}

std::string repeat(RowError& error, Text text, Int times) {
  std::string result;
  if (text.empty()) return result;
  if (times > static_cast<Int>(kMaxRowBytes / text.size())) error = kTextTooLong;
  for (; times > 0 && error == nullptr; --times) result += text;
  return result;
}

std::string pad(RowError& error, Text text, Int width, Text fill, bool on_left) {
  const Int missing = std::max<Int>(width, 0) - length(text);
  if (missing <= 0 || fill.empty()) return std::string(head(text, width));
  std::string padding = repeat(error, fill, missing / length(fill));
  padding += head(fill, missing % length(fill));
  return on_left ? concatenate(error, padding, text) : concatenate(error, text, padding);
}

std::string replace(RowError& error, Text text, Text from, Text to) {
  std::string result;
  while (!from.empty() && error == nullptr) {
    const std::size_t at = find(text, from);
    if (at == Text::npos) break;
    append_checked(error, result, text.substr(0, at));
    append_checked(error, result, to);
    text.remove_prefix(at + from.size());
  }
  append_checked(error, result, text);
  return result;
}

Text split_part(RowError& error, Text text, Text separator, Int field) {
  if (field == 0) error = "split_part counts from 1, or back from -1";
  const auto next = [&](Text rest) {
    return separator.empty() ? Text::npos : find(rest, separator);
  };
  if (field < 0) {
    field += 2;
    for (Text rest = text; next(rest) != Text::npos; ++field) {
      rest.remove_prefix(next(rest) + separator.size());
    }
  }
  for (; field > 1 && next(text) != Text::npos; --field) {
    text.remove_prefix(next(text) + separator.size());
  }
  return field == 1 ? text.substr(0, next(text)) : Text();
}

// Flink's SPLIT_INDEX. It counts from 0, and an empty separator stands for white space.
std::optional<Text> split_index(Text text, Text separator, Int index) {
  if (text.empty() || index < 0) return std::nullopt;
  for (;; --index) {
    const std::size_t end =
        separator.empty() ? text.find_first_of(" \t\r\n") : find(text, separator);
    if (index == 0) return text.substr(0, end);
    if (end == Text::npos) return std::nullopt;
    text.remove_prefix(end + std::max<std::size_t>(separator.size(), 1));
  }
}

void add_searches(FunctionRegistry& registry) {
  registry.add("like", {kText, kText}, kBool,
               [](RowError& error, Text text, Text pattern) { return like(error, text, pattern); });
  registry.add("like_escape", {kText, kText}, kText, [](RowError& f, Text pattern, Text escape) {
    return like_escape(f, pattern, escape);
  });
  registry.add("starts_with", {kText, kText}, kBool,
               [](Text text, Text start) -> Bool { return text.starts_with(start); });
  registry.add("ends_with", {kText, kText}, kBool,
               [](Text text, Text end) -> Bool { return text.ends_with(end); });
  registry.add("strpos", {kText, kText}, kInt, [](Text text, Text part) {
    const std::size_t at = find(text, part);
    return at == Text::npos ? 0 : length(text.substr(0, at)) + 1;
  });
  registry.add("length", {kText}, kInt, [](Text text) { return length(text); });
  registry.alias("char_length", "length");
  registry.alias("character_length", "length");
  const auto size = [](Text bytes) { return static_cast<Int>(bytes.size()); };
  registry.add("length", {kBytes}, kInt, size);
  for (const Type type : {kText, kBytes}) registry.add("octet_length", {type}, kInt, size);
  registry.alias("position", "strpos");
}

void add_slices(FunctionRegistry& registry) {
  registry.add("substring", {kText, kInt}, kText,
               [](Text text, Int from) { return after(text, std::max<Int>(from, 1) - 1); });
  registry.add("substring", {kText, kInt, kInt}, kText,
               [](RowError& f, Text text, Int from, Int count) {
                 if (count >= 0)
                   return from < 1 ? head(text, std::max<Int>(from + count, 1) - 1)
                                   : head(after(text, from - 1), count);
                 f = "a substring cannot have a negative length";
                 return text;
               });
  registry.add("left", {kText, kInt}, kText,
               [](Text text, Int n) { return head(text, n < 0 ? length(text) + n : n); });
  registry.add("right", {kText, kInt}, kText, [](Text text, Int n) {
    return after(text, n < 0 ? -std::max(n, -length(text)) : length(text) - n);
  });
  registry.add("split_part", {kText, kText, kInt}, kText,
               [](RowError& f, Text text, Text by, Int n) { return split_part(f, text, by, n); });
  registry.add(kSplitIndex, {kText, kText, kInt}, kText,
               [](Text text, Text by, Int index) { return split_index(text, by, index); });
  registry.add("ltrim", {kText}, kText, [](Text text) { return trim_left(text, " "); });
  registry.add("rtrim", {kText}, kText, [](Text text) { return trim_right(text, " "); });
  registry.add("btrim", {kText}, kText, [](Text t) { return trim_left(trim_right(t, " "), " "); });
  registry.add("ltrim", {kText, kText}, kText, [](Text t, Text set) { return trim_left(t, set); });
  registry.add("rtrim", {kText, kText}, kText, [](Text t, Text set) { return trim_right(t, set); });
  registry.add("btrim", {kText, kText}, kText,
               [](Text text, Text set) { return trim_left(trim_right(text, set), set); });
  registry.alias("substr", "substring");
}

void add_builders(FunctionRegistry& registry) {
  for (const Type type : {kText, kBytes}) {
    registry.add("||", {type, type}, type,
                 [](RowError& f, Text a, Text b) { return concatenate(f, a, b); });
  }
  registry.add("lower", {kText}, kText, [](Text text) { return convert_case(text, towlower_l); });
  registry.add("upper", {kText}, kText, [](Text text) { return convert_case(text, towupper_l); });
  registry.add(
      "replace", {kText, kText, kText}, kText,
      [](RowError& f, Text text, Text from, Text to) { return replace(f, text, from, to); });
  registry.add("repeat", {kText, kInt}, kText,
               [](RowError& error, Text text, Int times) { return repeat(error, text, times); });
  registry.add("lpad", {kText, kInt}, kText,
               [](RowError& error, Text text, Int n) { return pad(error, text, n, " ", true); });
  registry.add("rpad", {kText, kInt}, kText,
               [](RowError& error, Text text, Int n) { return pad(error, text, n, " ", false); });
  registry.add("lpad", {kText, kInt, kText}, kText, [](RowError& f, Text text, Int n, Text fill) {
    return pad(f, text, n, fill, true);
  });
  registry.add("rpad", {kText, kInt, kText}, kText, [](RowError& f, Text text, Int n, Text fill) {
    return pad(f, text, n, fill, false);
  });
  registry.add("reverse", {kText}, kText, [](Text text) {
    std::string result(text.size(), ' ');
    for (; !text.empty(); text = after(text, 1)) {
      const Text character = head(text, 1);
      character.copy(&result[text.size() - character.size()], character.size());
    }
    return result;
  });
}

}  // namespace

void add_text_functions(FunctionRegistry& registry) {
  add_searches(registry);
  add_slices(registry);
  add_builders(registry);
}

}  // namespace hw::kernel
