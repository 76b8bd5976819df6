#include "runtime/sql/tokens.hpp"

#include <algorithm>
#include <initializer_list>

#include "runtime/base/time.hpp"
#include "runtime/sql/limits.hpp"

namespace hw::sql {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

// The word at `index`, or "" if that is out of range, as 0 - 1 is.
std::string_view word_at(const Tokens& tokens, std::size_t index) {
  return index < tokens.size() ? std::string_view(tokens[index].word) : "";
}

// Bounds the depth of the parse tree for the tokens between two brackets, or between CASE and END.
struct NestingLevel {
  bool is_case = false;
  bool in_between = false;   // the next AND is part of a BETWEEN
  std::size_t combined = 0;  // by UNION, JOIN and the like
  std::size_t chained = 0;   // operators since the last comma, AND or OR
  std::size_t inner = 0;     // the deepest level among their operands
  std::size_t deepest = 0;   // of the earlier chains

  std::size_t depth() const { return combined + std::max(deepest, chained + inner); }

  void end_chain() {
    deepest = std::max(deepest, chained + inner);
    chained = inner = 0;
  }

  void take(const Token& token) {
    const std::string_view word = token.word;
    if (word == "and" && in_between) {
      in_between = false;
    } else if (is_one_of(word, {"union", "intersect", "except", "join"})) {
      end_chain();
      ++combined;
    } else if (is_one_of(word, {",", "and", "or", "when", "then", "else", "select", "where"})) {
      end_chain();
    } else if (token.kind == Token::Kind::symbol || token.kind == Token::Kind::reserved ||
               is_one_of(word, {"between", "at", "operator", "escape"})) {
      in_between |= word == "between";
      if (!is_one_of(word, {".", "as", "from", "create"})) ++chained;
    }
  }
};

// Advice for a syntax error near two consecutive words.
struct SyntaxHint {
  std::string_view first;
  std::string_view second;
  std::string_view advice;
  bool shows_windows = false;
};

constexpr std::string_view kNoEmit =
    "EMIT is not needed, as a window's rows are always sent once, when it closes; remove it";
constexpr std::string_view kNoTableWrapper = "a window takes no TABLE or DESCRIPTOR; ";

constexpr SyntaxHint kSyntaxHints[] = {
    {"watermark", "for",
     "WATERMARK FOR is spelt as options here; after the columns, write WITH (event_time = 'ts', "
     "lateness = '5 seconds')"},
    {"create", "source",
     "CREATE SOURCE is spelt CREATE TABLE name (columns) WITH (event_time = 'ts'); inputs are "
     "given when the query is run"},
    {"create", "stream",
     "CREATE STREAM is spelt CREATE TABLE name (columns) WITH (event_time = 'ts')"},
    {"create", "sink",
     "CREATE SINK is not needed; write CREATE MATERIALIZED VIEW name AS SELECT ... for an output"},
    {"emit", "on", kNoEmit},
    {"emit", "changes", kNoEmit},
    {"emit", "final", kNoEmit},
    {"table", "(", kNoTableWrapper, true},
    {"(", "table", kNoTableWrapper, true},
    {"for", "system_time",
     "FOR SYSTEM_TIME is not needed; declare a lookup table, which has no event_time, and JOIN it"},
    {"match_recognize", "(", "MATCH_RECOGNIZE is not supported; use lag, or a join with a bound"},
};

}  // namespace

void check_depth(const Tokens& tokens) {
  std::vector<NestingLevel> levels(1);
  const auto close = [&] {
    const std::size_t depth = levels.back().depth() + 1;
    levels.pop_back();
    levels.back().inner = std::max(levels.back().inner, depth);
  };
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view word = tokens[i].word;
    if (word_at(tokens, i - 1) == ".") continue;  // a name, even if it looks like a keyword
    if (is_one_of(word, {"(", "["}) || (word == "case" && word_at(tokens, i - 1) != "as")) {
      levels.push_back({.is_case = word == "case"});
    } else if (is_one_of(word, {")", "]", ";"})) {
      while (levels.back().is_case) close();
      if (levels.size() > 1) {
        close();
      } else if (word == ";") {
        levels.back() = {};
      }
    } else if (word == "end" && levels.back().is_case) {
      close();
    } else {
      levels.back().take(tokens[i]);
    }
    if (levels.size() + levels.back().depth() > kMaxDepth) {
      refuse(tokens[i].location,
             "the query is nested more than {} deep, counting each operator, JOIN or UNION of a "
             "chain; split it into views, or group long chains with parentheses",
             kMaxDepth);
    }
  }
}

void refuse_foreign_syntax(const Tokens& tokens) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view word = tokens[i].word;
    const std::string_view next = word_at(tokens, i + 1);
    const bool is_joined = is_one_of(next, {"join", "left", "inner"}) &&
                           !is_one_of(word_at(tokens, i - 1), {"as", "from", "join", ".", "="});
    if (word == "asof" && is_joined) {
      refuse(tokens[i].location,
             "ASOF JOIN is not supported; write JOIN ... ON a.key = b.key AND b.ts BETWEEN a.ts - "
             "INTERVAL '1 minute' AND a.ts, or use lag");
    }
    if (is_one_of(word, {"semi", "anti"}) && is_joined) {
      refuse(tokens[i].location,
             "SEMI and ANTI joins are not supported; write JOIN, or LEFT JOIN b ... WHERE b.ts IS "
             "NULL");
    }
    if (tokens[i].kind == Token::Kind::symbol && word.find('`') != std::string_view::npos) {
      refuse(tokens[i].location, "names are quoted with double quotes, not backticks");
    }
    const std::string_view unit = word_at(tokens, i + 2);
    if (word == "interval" && next.starts_with('\'') && !unit.empty() &&
        tokens[i + 2].kind == Token::Kind::name &&
        next.find_first_not_of("'0123456789.+- ") == std::string_view::npos &&
        parse_duration(fmt::format("1 {}", unit))) {
      refuse(tokens[i + 2].location, "the unit belongs inside the quotes; write INTERVAL {} {}'",
             next.substr(0, next.size() - 1), unit);
    }
  }
}

void explain_syntax_error(const Tokens& tokens, SqlLocation location) {
  const auto reached = [&](const Token& token) { return token.location >= location; };
  const std::size_t at = std::find_if(tokens.begin(), tokens.end(), reached) - tokens.begin();
  // The parser may take the first word of a foreign phrase for a name, and stop only later.
  for (std::size_t i = at - std::min<std::size_t>(at, 2); i <= at && i < tokens.size(); ++i) {
    const std::string_view next = word_at(tokens, i + 1);
    for (const SyntaxHint& hint : kSyntaxHints) {
      if (tokens[i].word != hint.first || next != hint.second) continue;
      refuse(tokens[i].location, "{}{}", hint.advice, hint.shows_windows ? kWindowAdvice : "");
    }
    if (tokens[i].word == "interval" && !next.empty() &&
        tokens[i + 1].kind == Token::Kind::number) {
      refuse(tokens[i].location, "an interval needs quotes; write INTERVAL '{} {}'", next,
             word_at(tokens, i + 2));
    }
  }
  if (at == tokens.size()) return;
  if (tokens[at].kind == Token::Kind::text && word_at(tokens, at + 1) == "=") {
    refuse(location, "an option's name has no quotes; write WITH (event_time = 'ts'), for example");
  }
  if (tokens[at].kind == Token::Kind::reserved && is_one_of(word_at(tokens, at - 1), {"(", ","})) {
    refuse(location, "syntax error at the reserved word {0}; if it is a name, write \"{0}\"",
           tokens[at].word);
  }
}

}  // namespace hw::sql
