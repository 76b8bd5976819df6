#include "runtime/syntax/keywords.hpp"

#include <algorithm>

#include "runtime/syntax/grammar.hpp"

namespace hw::sql {
namespace {

struct Keyword {
  std::string_view words;  // any of these
  int symbol;
};

constexpr Keyword kReserved[] = {
    {"all", T_ALL},
    {"and", T_AND},
    {"array", T_ARRAY},
    {"as", T_AS},
    {"asc desc", T_DIRECTION},
    {"asymmetric symmetric", T_SYMMETRY},
    {"both leading trailing", T_TRIM_SIDE},
    {"case", T_CASE},
    {"cast", T_CAST},
    {"constraint", T_CONSTRAINT},
    {"create", T_CREATE},
    {"cross", T_CROSS},
    {"default", T_DEFAULT},
    {"distinct", T_DISTINCT},
    {"else", T_ELSE},
    {"end", T_END},
    {"false true", T_BOOLEAN},
    {"for", T_FOR},
    {"from", T_FROM},
    {"full left right", T_OUTER_SIDE},
    {"having", T_HAVING},
    {"ilike like", T_LIKE},
    {"in", T_IN},
    {"inner", T_INNER},
    {"is", T_IS},
    {"isnull notnull", T_NULL_TEST},
    {"join", T_JOIN},
    {"lateral", T_LATERAL},
    {"not", T_NOT},
    {"null", T_NULL},
    {"on", T_ON},
    {"only", T_ONLY},
    {"or", T_OR},
    {"outer", T_OUTER},
    {"returning", T_RETURNING},
    {"select", T_SELECT},
    {"table", T_TABLE},
    {"then", T_THEN},
    {"to", T_TO},
    {"union", T_UNION},
    {"using", T_USING},
    {"when", T_WHEN},
    {"where", T_WHERE},
    {"window", T_WINDOW},
    {"with", T_WITH},
    // These begin what is not supported. Taken for names, they would hide that.
    {"any some collate except intersect fetch limit offset into group order", T_RESERVED},
    {"natural similar tablesample", T_RESERVED_FUNCTION},
};

constexpr Keyword kUnreserved[] = {
    {"between", T_BETWEEN},     {"define", T_DEFINE},
    {"escape", T_ESCAPE},       {"exists", T_EXISTS},
    {"extract", T_EXTRACT},     {"filter", T_FILTER},
    {"function", T_FUNCTION},   {"groups range rows", T_FRAME_UNIT},
    {"interval", T_INTERVAL},   {"measures", T_MEASURES},
    {"operator", T_OPERATOR},   {"over", T_OVER},
    {"pattern", T_PATTERN},     {"position", T_POSITION},
    {"substring", T_SUBSTRING}, {"trim", T_TRIM},
    {"view", T_VIEW},           {"within", T_WITHIN},
};

// Words that become one token, if those around them are as listed.
struct Phrase {
  std::string_view words;
  int symbol;
  std::string_view after{};    // one of these words; ";" also stands for the start
  std::string_view before{};   // one of these
  std::string_view as_name{};  // what it stands for, if its symbol is that of a name
};

constexpr Phrase kPhrases[] = {
    {"after match skip", T_AFTER_MATCH_SKIP},
    {"at time zone", T_AT_TIME_ZONE},
    {"begin statement set", T_STATEMENT_SET},
    {"execute statement set begin", T_STATEMENT_SET},
    {"for system_time as of", T_AS_OF},
    {"generated always as", T_GENERATED},
    {"group by", T_GROUP_BY},
    {"if not exists", T_IF_NOT_EXISTS, "table view function"},
    {"ignore nulls", T_NULL_TREATMENT, {}, ")"},
    {"respect nulls", T_NULL_TREATMENT, {}, ")"},
    {"ignore nulls", T_NULLS_BEFORE_OVER, {}, "over"},
    {"respect nulls", T_NULLS_BEFORE_OVER, {}, "over"},
    {"insert into", T_INSERT, "; begin"},
    {"insert overwrite", T_INSERT, "; begin"},
    {"not enforced", T_NOT_ENFORCED, "key )"},
    {"not materialized", T_NAME, "as", "(", "materialized"},
    {"not", T_NOT_BEFORE_TEST, {}, "between in like ilike similar"},
    {"nulls first", T_NULLS_ORDER},
    {"nulls last", T_NULLS_ORDER},
    {"one row per match", T_ONE_ROW_PER_MATCH},
    {"order by", T_ORDER_BY},
    {"partition by", T_PARTITION_BY},
    {"partitioned by", T_PARTITIONED_BY},
    {"primary key", T_PRIMARY_KEY},
    {"reset", T_RESET, ";"},
    {"set session", T_SET, ";"},
    {"set", T_SET, ";"},
    {"time zone", T_TIME_ZONE, "set reset session"},
    {"watermark for", T_WATERMARK_FOR, "( ,"},
    {"with data", T_WITH_DATA, {}, ";"},
    {"with local time zone", T_ZONE_SUFFIX},
    {"with ordinality", T_WITH_ORDINALITY, ")"},
    {"with time zone", T_ZONE_SUFFIX},
    {"within group", T_WITHIN_GROUP, ")", "("},
    {"without oids", T_WITHOUT_OIDS, ")"},
    {"without time zone", T_ZONE_SUFFIX},
    {"double precision", T_NAME, {}, {}, "float8"},
    {"national character varying", T_NAME, {}, {}, "varchar"},
    {"national char varying", T_NAME, {}, {}, "varchar"},
    {"character varying", T_NAME, {}, {}, "varchar"},
    {"char varying", T_NAME, {}, {}, "varchar"},
    {"nchar varying", T_NAME, {}, {}, "varchar"},
};

constexpr std::string_view kUnits = "year month day hour minute second";
constexpr std::string_view kFlinkUnits =
    "years months days hours minutes seconds week weeks quarter quarters millisecond milliseconds";

int find_keyword(std::span<const Keyword> keywords, std::string_view word) {
  for (const Keyword& keyword : keywords) {
    if (is_among(word, keyword.words)) return keyword.symbol;
  }
  return 0;
}

int symbol_for(std::string_view symbol) {
  if (symbol == "::") return T_CAST_MARK;
  if (symbol == "=>") return T_ARROW;
  if (is_among(symbol, "<= >= <>")) return T_COMPARISON;
  const bool is_own_symbol =
      symbol.size() == 1 && std::string_view("~!@#&|?").find(symbol[0]) == std::string_view::npos;
  return is_own_symbol ? symbol[0] : int{T_OTHER_SYMBOL};
}

class Classifier {
 public:
  Classifier(Tokens tokens, Dialect dialect) : tokens_(std::move(tokens)), dialect_(dialect) {}

  Tokens run() && {
    for (at_ = 0; at_ < tokens_.size(); ++at_) {
      Token token = tokens_[at_];
      if (pattern_depth_ > 0 && token.kind == Token::Kind::symbol) {
        add_pattern_symbols(token);
        continue;
      }
      token.symbol = symbol_of(token);
      follow_patterns(token.symbol);
      done_.push_back(std::move(token));
    }
    return std::move(done_);
  }

 private:
  // Either end of the query counts as a semicolon.
  std::string_view word(std::ptrdiff_t ahead) const {
    const std::size_t index = at_ + ahead;
    return index >= tokens_.size() - 1 ? ";" : word_at(tokens_, index);
  }
  int previous_symbol(std::size_t back = 1) const {
    return back > done_.size() ? 0 : done_[done_.size() - back].symbol;
  }

  int symbol_of(Token& token) {
    switch (token.kind) {
      case Token::Kind::word:
        return word(-1) == "." || pattern_depth_ > 0 ? T_NAME : symbol_of_word(token);
      case Token::Kind::quoted_name:
        return T_NAME;
      case Token::Kind::number:
        return T_NUMBER;
      case Token::Kind::string:
        return T_STRING;
      case Token::Kind::bytes:
        return T_BYTES;
      case Token::Kind::symbol:
        return symbol_for(token.word);
      case Token::Kind::end:
        return T_YYEOF;
    }
    __builtin_unreachable();
  }

  int symbol_of_word(Token& token) {
    for (const Phrase& phrase : kPhrases) {
      const auto count = static_cast<std::ptrdiff_t>(match_phrase(tokens_, at_, phrase.words));
      if (count == 0 || (!phrase.after.empty() && !is_among(word(-1), phrase.after)) ||
          (!phrase.before.empty() && !is_among(word(count), phrase.before))) {
        continue;
      }
      token.word = phrase.words;
      if (!phrase.as_name.empty()) token.text = token.word = phrase.as_name;
      at_ += count - 1;
      return phrase.symbol;
    }
    if (token.word == "json" && (word(-1) == "is" || (word(-1) == "not" && word(-2) == "is"))) {
      // The kind would otherwise be taken for the column's alias.
      const bool has_kind = is_among(word(1), "value object array scalar");
      token.text = has_kind ? word(1) : "value";
      at_ += has_kind ? 1 : 0;
      return T_JSON_TEST;
    }
    if (const int symbol = symbol_in_context(token.word)) return symbol;
    if (const int symbol = find_keyword(kReserved, token.word)) return symbol;
    const int symbol = find_keyword(kUnreserved, token.word);
    return symbol != 0 ? symbol : T_NAME;
  }

  // Each of the first three could also be a table's alias.
  int symbol_in_context(std::string_view own) const {
    if (own == "qualify" && !follows_alias()) return T_QUALIFY;
    if (own == "match_recognize" && word(1) == "(" && !is_among(word(3), ", )") && ends_table()) {
      return T_MATCH_RECOGNIZE;
    }
    if (own == "asof" && is_among(word(1), "join left inner") &&
        !is_among(word(-1), "as from join =")) {
      return T_ASOF;
    }
    if (own == "to" && is_unit(word(1)) &&
        (previous_symbol() == T_UNIT || previous_symbol(4) == T_UNIT)) {
      return T_UNIT_TO;
    }
    const bool follows_interval =
        previous_symbol() == T_UNIT_TO ||
        previous_symbol(previous_symbol() == T_STRING ? 2 : 1) == T_INTERVAL;
    return follows_interval && is_unit(own) ? T_UNIT : 0;
  }

  bool is_unit(std::string_view own) const {
    return is_among(own, kUnits) || (dialect_ == Dialect::flink && is_among(own, kFlinkUnits));
  }

  bool ends_table() const {
    return word(-1) == ")" ||
           (!done_.empty() && done_.back().kind != Token::Kind::symbol &&
            !is_reserved(done_.back()) && previous_symbol() != T_GROUP_BY &&
            previous_symbol() != T_IF_NOT_EXISTS && !is_among(word(-1), "by between escape"));
  }

  // Whether the next tokens are what may come after an alias.
  bool follows_alias() const {
    if (word(1) != "(") {
      return is_among(
                 word(1),
                 ", ) ; join inner cross asof on using where group having window union with") ||
             (is_among(word(1), "left right full") && word(2) != "(");
    }
    std::ptrdiff_t next = 3;
    while (word(next) == ",") next += 2;
    return word(next) == ")";
  }

  // The parentheses after the PATTERN of a MATCH_RECOGNIZE have a language of their own.
  void follow_patterns(int symbol) {
    if (symbol == T_MATCH_RECOGNIZE) match_depth_ = depth_ + 1;
    if (symbol == ')' && depth_-- == match_depth_) match_depth_ = -1;
    if (symbol != '(') return;
    if (depth_ == match_depth_ && previous_symbol() == T_PATTERN) {
      pattern_depth_ = 1;
    } else {
      ++depth_;
    }
  }

  void add_pattern_symbols(const Token& run) {
    for (std::size_t i = 0; i < run.written.size(); ++i) {
      const std::string_view one = run.written.substr(i, 1);
      done_.push_back({run.kind, run.location + static_cast<SqlLocation>(i), one, std::string(one),
                       std::string(one), one[0]});
      pattern_depth_ += (one == "(") - (one == ")");
    }
  }

  const Tokens tokens_;
  const Dialect dialect_;
  Tokens done_;
  std::size_t at_ = 0;
  int depth_ = 0;  // of parentheses
  int match_depth_ = -1;
  int pattern_depth_ = 0;
};

}  // namespace

Tokens classify(Tokens tokens, Dialect dialect) {
  return Classifier(std::move(tokens), dialect).run();
}

bool is_reserved(const Token& token) { return find_keyword(kReserved, token.word) != 0; }

}  // namespace hw::sql
