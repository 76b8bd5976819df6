#include "runtime/expr/regex.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <optional>

#include "runtime/base/format.hpp"
#include "runtime/expr/characters.hpp"
#include "runtime/expr/kernel.hpp"

// PostgreSQL's regexp_ functions on RE2, which takes time in proportion to the text. The binder
// fills in the arguments that a call leaves out.
namespace hw {
namespace kernel {
namespace {

// \C matches one byte, and so could cut a character in two. RE2 has no option against it.
bool matches_bytes(Text pattern) {
  for (std::size_t at = pattern.find('\\'); at != Text::npos; at = pattern.find('\\', at + 2)) {
    if (pattern.substr(at).starts_with("\\C")) return true;
    if (pattern.substr(at).starts_with("\\Q"))
      at = std::min(pattern.find("\\E", at), pattern.size());
  }
  return false;
}

// The pattern that a call used last, which is compiled again only if the next row has another.
class Regex {
 public:
  // Sets `error` and returns false if they cannot be used.
  bool compile(RowError& error, Text pattern, Text flags) {
    if (!compiled_ || pattern != pattern_ || flags != flags_) replace(pattern, flags);
    if (flags.find_first_not_of("cgimnqs") != Text::npos) {
      error = "the flags of a regular expression are c, g, i, m, n, q and s";
    } else if (!fault_.empty()) {
      error = fault_.c_str();
    }
    return error == nullptr;
  }

  Int group_count() const { return std::ssize(groups_) - 1; }
  // Of the last match. Nothing for a group that took no part in it.
  std::optional<Text> group(Int index) const {
    if (index < 0 || index > group_count() || groups_[index].data() == nullptr) return {};
    return Text(groups_[index].data(), groups_[index].size());
  }

  bool matches(Text text) const {
    return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
  }

  // Calls visit(start, end) for each match from the byte `from` on, until it returns false.
  template <class Visit>
  void for_each_match(Text text, std::size_t from, Visit visit) {
    const re2::StringPiece whole(text.empty() ? "" : text.data(), text.size());
    while (from <= text.size() &&
           compiled_->Match(whole, from, text.size(), RE2::UNANCHORED, groups_.data(),
                            static_cast<int>(groups_.size()))) {
      const std::size_t start = groups_[0].data() - whole.data();
      from = start + groups_[0].size();
      if (!visit(start, from)) return;
      if (from == start) from += std::max<std::size_t>(head(text.substr(from), 1).size(), 1);
    }
  }

  // Finds the `nth` match from the character `start` on. Both count from 1.
  bool find(RowError& error, Text text, Int start, Int nth) {
    if (start < 1 || nth < 1) error = "the start and the number of a match count from 1";
    if (error != nullptr || (start > 1 && start - 1 > length(text))) return false;
    for_each_match(text, head(text, start - 1).size(), [&](auto, auto) { return --nth > 0; });
    return nth == 0;
  }

 private:
  void replace(Text pattern, Text flags) {
    RE2::Options options(RE2::Quiet);
    options.set_dot_nl(true);
    for (const char flag : flags) {
      if (flag == 'c' || flag == 'i') options.set_case_sensitive(flag == 'c');
      if (flag == 'm' || flag == 'n' || flag == 's') options.set_dot_nl(flag == 's');
      if (flag == 'q') options.set_literal(true);
    }
    compiled_.reset();
    pattern_ = pattern;
    flags_ = flags;
    compiled_.emplace(options.dot_nl() || options.literal() ? pattern_ : "(?m)" + pattern_,
                      options);
    groups_.resize(1 + std::max(compiled_->NumberOfCapturingGroups(), 0));
    fault_.clear();
    if (!compiled_->ok()) {
      fault_ = "the pattern is not a regular expression of RE2: " + excerpt(compiled_->error());
    } else if (!options.literal() && matches_bytes(pattern_)) {
      fault_ = "a regular expression matches whole characters; write . in place of \\C";
    }
  }

  std::string pattern_;
  std::string flags_;
  std::string fault_;
  std::optional<RE2> compiled_;
  std::vector<re2::StringPiece> groups_;
};

Regex* regex_for(CallContext& call, Text pattern, Text flags) {
  auto& regex = call.state<Regex>();
  return regex.compile(call.error, pattern, flags) ? &regex : nullptr;
}

// In `replacement`, \1 to \9 are groups, \& is the whole match, and \\ is a backslash.
void append_replacement(const Regex& regex, Text replacement, std::string& result) {
  for (std::size_t i = 0; i < replacement.size() && result.size() <= kMaxRowBytes; ++i) {
    const char next =
        replacement[i] == '\\' && i + 1 < replacement.size() ? replacement[i + 1] : ' ';
    if (next == '&' || (next >= '1' && next <= '9')) {
      result += regex.group(next == '&' ? 0 : next - '0').value_or("");
      ++i;
    } else {
      result += replacement[next == '\\' ? ++i : i];
    }
  }
}

// Replaces the `nth` match from the character `first` on, or all of them if that is 0.
std::string replace(CallContext& call, Text text, Text pattern, Text replacement, Int first,
                    Int nth, Text flags) {
  std::string result;
  if (first < 1 || nth < 0) call.error = "the start and the number of a match count from 1";
  Regex* regex = regex_for(call, pattern, flags);
  if (regex == nullptr) return result;
  if (first > 1 && first - 1 > length(text)) return std::string(text);
  std::size_t copied = 0;
  Int count = 0;
  regex->for_each_match(text, head(text, first - 1).size(),
                        [&](std::size_t start, std::size_t end) {
                          if (++count < nth) return true;
                          result += text.substr(copied, start - copied);
                          copied = end;
                          append_replacement(*regex, replacement, result);
                          return nth == 0 && result.size() <= kMaxRowBytes;
                        });
  return within_limit(call.error, result.append(text.substr(copied)));
}

void append_element(std::string& array, std::optional<Text> element) {
  array += array.empty() ? '[' : ',';
  element ? append_json_string(array, *element) : void(array += "null");
}

std::optional<std::string> groups_of_match(CallContext& call, Text text, Text pattern, Text flags) {
  Regex* regex = regex_for(call, pattern, flags);
  if (regex == nullptr || !regex->find(call.error, text, 1, 1)) return std::nullopt;
  std::string array;
  for (Int group = std::min<Int>(regex->group_count(), 1);
       group <= regex->group_count() && array.size() <= kMaxRowBytes; ++group) {
    append_element(array, regex->group(group));
  }
  return within_limit(call.error, array += ']');
}

// As in PostgreSQL, an empty match splits nothing at either end or right after another match.
std::string split(CallContext& call, Text text, Text pattern, Text flags) {
  std::string array;
  Regex* regex = regex_for(call, pattern, flags);
  if (regex == nullptr) return array;
  std::size_t from = 0;
  regex->for_each_match(text, 0, [&](std::size_t start, std::size_t end) {
    if (start == text.size() || end == from) return true;
    append_element(array, text.substr(from, start - from));
    from = end;
    return array.size() <= kMaxRowBytes;
  });
  append_element(array, text.substr(from));
  return within_limit(call.error, array += ']');
}

}  // namespace

void add_regex_functions(FunctionRegistry& registry) {
  constexpr Type kTexts = contained_in(Container::array, kText);
  registry.add("regexp_like", {kText, kText, kText}, kBool,
               [](CallContext& call, Text text, Text pattern, Text flags) -> Bool {
                 const Regex* regex = regex_for(call, pattern, flags);
                 return regex != nullptr && regex->matches(text);
               });
  registry.add("regexp_replace", {kText, kText, kText, kText}, kText,
               [](CallContext& call, Text text, Text pattern, Text replacement, Text flags) {
                 const Int nth = flags.find('g') == Text::npos ? 1 : 0;
                 return replace(call, text, pattern, replacement, 1, nth, flags);
               });
  registry.add(
      "regexp_replace", {kText, kText, kText, kInt, kInt, kText}, kText,
      [](CallContext& call, Text text, Text pattern, Text replacement, Int start, Int nth,
         Text flags) { return replace(call, text, pattern, replacement, start, nth, flags); });
  registry.add("regexp_count", {kText, kText, kInt, kText}, kInt,
               [](CallContext& call, Text text, Text pattern, Int start, Text flags) {
                 Int count = 0;
                 Regex* regex = regex_for(call, pattern, flags);
                 if (regex == nullptr || !regex->find(call.error, text, start, 1)) return count;
                 regex->for_each_match(text, head(text, start - 1).size(),
                                       [&](auto, auto) { return ++count > 0; });
                 return count;
               });
  // A group of -1 is the first if there is one, and else the whole match.
  registry.add("regexp_substr", {kText, kText, kInt, kInt, kText, kInt}, kText,
               [](CallContext& call, Text text, Text pattern, Int start, Int nth, Text flags,
                  Int group) -> std::optional<Text> {
                 Regex* regex = regex_for(call, pattern, flags);
                 if (regex == nullptr || !regex->find(call.error, text, start, nth)) return {};
                 return regex->group(group == -1 ? std::min<Int>(regex->group_count(), 1) : group);
               });
  registry.add("regexp_instr", {kText, kText, kInt, kInt, kInt, kText, kInt}, kInt,
               [](CallContext& call, Text text, Text pattern, Int start, Int nth, Int gives_end,
                  Text flags, Int group) -> Int {
                 Regex* regex = regex_for(call, pattern, flags);
                 if (regex == nullptr || !regex->find(call.error, text, start, nth)) return 0;
                 const std::optional<Text> found = regex->group(group);
                 if (!found) return 0;
                 if (text.empty()) return 1;
                 return 1 + length({text.begin(), gives_end != 0 ? found->end() : found->begin()});
               });
  registry.add("regexp_match", {kText, kText, kText}, kTexts,
               [](CallContext& call, Text text, Text pattern, Text flags) {
                 return groups_of_match(call, text, pattern, flags);
               });
  registry.add("regexp_split_to_array", {kText, kText, kText}, kTexts,
               [](CallContext& call, Text text, Text pattern, Text flags) {
                 return split(call, text, pattern, flags);
               });
}

}  // namespace kernel

std::string regex_fault(std::string_view pattern, std::string_view flags) {
  kernel::Regex regex;
  kernel::RowError error = nullptr;
  return regex.compile(error, pattern, flags) ? "" : error;
}

}  // namespace hw
