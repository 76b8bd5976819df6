#include "runtime/syntax/lexer.hpp"

#include <algorithm>

#include "runtime/base/text.hpp"
#include "runtime/syntax/escapes.hpp"
#include "runtime/syntax/limits.hpp"

namespace hw::sql {
namespace {

using Kind = Token::Kind;
constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kSpaces = " \t\n\r\f";

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool starts_word(char byte) {
  return byte == '_' || (byte & 0x80) != 0 || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

class Lexer {
 public:
  Lexer(std::string_view sql, Dialect dialect) : sql_(sql), is_flink_(dialect == Dialect::flink) {
    if (sql.starts_with("\xEF\xBB\xBF")) at_ = 3;  // a byte order mark
  }

  Tokens scan() && {
    while (skip_spaces(), at_ < sql_.size()) {
      if (tokens_.size() == kMaxTokens) {
        refuse(here(), "the query has more than {} tokens; put long lists in a lookup table",
               kMaxTokens);
      }
      Token token{.location = here()};
      read(token);
      token.written = sql_.substr(token.location, at_ - token.location);
      const bool is_name = token.kind == Kind::word || token.kind == Kind::quoted_name;
      if (is_name && token.text.size() > kMaxNameBytes) {
        refuse(token.location, "a name may have up to {} bytes; shorten it", kMaxNameBytes);
      }
      tokens_.push_back(std::move(token));
    }
    tokens_.push_back({.location = static_cast<SqlLocation>(sql_.find_last_not_of(kSpaces) + 1)});
    return std::move(tokens_);
  }

 private:
  SqlLocation here() const { return static_cast<SqlLocation>(at_); }
  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < sql_.size() ? sql_[at_ + ahead] : '\0';
  }
  bool take(std::string_view text) {
    const bool is_next = ascii_lower(sql_.substr(at_, text.size())) == text;
    if (is_next) at_ += text.size();
    return is_next;
  }
  template <class Test>
  std::string_view take_while(Test passes) {
    const std::size_t first = at_;
    while (at_ < sql_.size() && passes(sql_[at_])) ++at_;
    return sql_.substr(first, at_ - first);
  }

  // True if they had a line break, and no comment but those that end with their line.
  bool skip_spaces() {
    bool breaks_line = false;
    for (bool has_block = false;;) {
      breaks_line |= take_while([](char byte) {
                       return kSpaces.find(byte) != kNowhere;
                     }).find_first_of("\n\r") != kNowhere;
      if (take("--")) {
        take_while([](char byte) { return byte != '\n' && byte != '\r'; });
      } else if (peek() == '/' && peek(1) == '*') {
        skip_block_comment();
        has_block = true;
      } else {
        return breaks_line && !has_block;
      }
    }
  }

  void skip_block_comment() {
    const SqlLocation start = here();
    at_ += 2;
    for (std::size_t depth = 1; depth > 0;) {
      if (at_ >= sql_.size()) refuse(start, "this comment has no end; close it with */");
      if (take("*/")) {
        --depth;
      } else if (!is_flink_ && take("/*")) {
        ++depth;
      } else {
        ++at_;
      }
    }
  }

  void read(Token& token) {
    const char name_quote = is_flink_ ? '`' : '"';
    if (take("'") || (is_flink_ && take("n'"))) return read_string(token, false);
    if (!is_flink_ && take("e'")) return read_string(token, true);
    if (take("u&'") || take("u&\"")) return read_unicode(token);
    if (take("x'") || take("b'")) return read_bits(token);
    if (take({&name_quote, 1})) return read_quoted_name(token, name_quote);
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return read_number(token);
    if (starts_word(peek())) return read_word(token);
    if (peek() == '$' && !is_flink_ && read_dollar_quoted(token)) return;
    if (peek() == '`') refuse(here(), "names are quoted with double quotes, not backticks");
    if (peek() == '"')
      refuse(here(), "Flink quotes names with backticks, and text with single quotes");
    read_symbol(token);
  }

  // Up to the closing quote. Two quotes stand for one.
  std::string read_until(char quote, bool has_escapes, SqlLocation start) {
    std::string text;
    for (;; text += sql_[at_++]) {
      if (has_escapes && peek() == '\\') {
        text += sql_[at_++];
      } else if (take({&quote, 1}) && peek() != quote) {
        return text;
      }
      if (at_ >= sql_.size()) refuse(start, "this quote is never closed; add a {}", quote);
    }
  }

  // Two strings with only a line break between them are one.
  void read_string(Token& token, bool has_escapes) {
    token.kind = Kind::string;
    std::size_t end = 0;
    do {
      const std::string part = read_until('\'', has_escapes, token.location);
      token.text += has_escapes ? without_backslashes(part, token.location) : part;
      end = at_;
    } while (skip_spaces() && take("'"));
    at_ = end;
    if (!is_utf8(token.text) || token.text.find('\0') != kNowhere) {
      refuse(token.location, "text must be UTF-8, with no zero byte");
    }
  }

  void read_quoted_name(Token& token, char quote) {
    token.kind = Kind::quoted_name;
    token.text = read_until(quote, false, token.location);
    if (token.text.empty()) refuse(token.location, "a name cannot be empty");
  }

  void read_unicode(Token& token) {
    sql_[at_ - 1] == '"' ? read_quoted_name(token, '"') : read_string(token, false);
    char escape = '\\';
    const std::size_t end = at_;
    if (skip_spaces(), take("uescape") && (skip_spaces(), peek() == '\'' && peek(2) == '\'')) {
      escape = peek(1);
      at_ += 3;
    } else {
      at_ = end;
    }
    token.text = without_unicode_escapes(token.text, escape, token.location);
  }

  void read_bits(Token& token) {
    if (!is_flink_ || (sql_[token.location] | 0x20) != 'x') {
      refuse(token.location,
             "bit strings are not supported; write a number, or BYTEA as '\\x01ff'");
    }
    read_string(token, false);
    token.kind = Kind::bytes;
  }

  bool read_dollar_quoted(Token& token) {
    std::size_t size = 1;
    while (starts_word(peek(size)) || (size > 1 && is_digit(peek(size)))) ++size;
    if (peek(size) != '$') return false;
    const std::string_view mark = sql_.substr(at_, size + 1);
    const std::size_t end = sql_.find(mark, at_ + mark.size());
    if (end == kNowhere) refuse(here(), "this quote is never closed; add a {}", mark.substr(0, 64));
    token.kind = Kind::string;
    token.text = sql_.substr(at_ + mark.size(), end - at_ - mark.size());
    at_ = end + mark.size();
    return true;
  }

  void read_number(Token& token) {
    take_while(is_digit);
    if (take(".")) take_while(is_digit);
    if ((peek() | 0x20) == 'e' && is_digit(peek(peek(1) == '+' || peek(1) == '-' ? 2 : 1))) {
      at_ += 2;
      take_while(is_digit);
    }
    if (starts_word(peek())) refuse(token.location, "a number runs into a word here; add a space");
    token.kind = Kind::number;
    token.text = sql_.substr(token.location, at_ - token.location);
  }

  void read_word(Token& token) {
    const std::string_view word =
        take_while([](char byte) { return starts_word(byte) || is_digit(byte) || byte == '$'; });
    token.kind = Kind::word;
    token.word = ascii_lower(word);
    token.text = is_flink_ ? word : token.word;
  }

  void read_symbol(Token& token) {
    const std::string_view two = sql_.substr(at_, 2);
    std::size_t size = is_among(two, ":: := => <= >= <> != ||") ? 2 : 1;
    if (!is_flink_) size = std::max(size, operator_size());
    token.kind = Kind::symbol;
    token.word = sql_.substr(at_, size);
    if (token.word == "!=") token.word = "<>";
    if (token.word == ":=") token.word = "=>";
    token.text = token.word;
    at_ += size;
  }

  // PostgreSQL takes any run of these as one operator. But `a*-1` and `a<-1` end it before a sign.
  std::size_t operator_size() const {
    constexpr std::size_t kLongest = 64;
    std::string_view run = sql_.substr(at_, kLongest);
    run = run.substr(
        0, std::min({run.find_first_not_of("~!@#^&|?+-*/%<>="), run.find("--"), run.find("/*")}));
    if (run.find_first_of("~!@#^&|?%") != kNowhere) return run.size();
    return run.find_last_not_of("+-") + 1;
  }

  std::string_view sql_;
  bool is_flink_;
  std::size_t at_ = 0;
  Tokens tokens_;
};

}  // namespace

Tokens scan(std::string_view sql, Dialect dialect) { return Lexer(sql, dialect).scan(); }

bool is_among(std::string_view word, std::string_view list) {
  for (std::size_t first = 0; first < list.size();) {
    const std::size_t end = std::min(list.find(' ', first), list.size());
    if (list.substr(first, end - first) == word) return true;
    first = end + 1;
  }
  return false;
}

std::size_t match_phrase(const Tokens& tokens, std::size_t index, std::string_view phrase) {
  for (std::size_t count = 1;; ++count) {
    const std::size_t end = phrase.find(' ');
    if (word_at(tokens, index++) != phrase.substr(0, end)) return 0;
    if (end == kNowhere) return count;
    phrase.remove_prefix(end + 1);
  }
}

}  // namespace hw::sql
