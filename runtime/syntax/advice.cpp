#include "runtime/syntax/advice.hpp"

#include <algorithm>

#include "runtime/base/format.hpp"
#include "runtime/base/time.hpp"
#include "runtime/syntax/keywords.hpp"

namespace hw::sql {
namespace {

// Advice for a syntax error at, or just after, one of some phrases.
struct Hint {
  std::string_view phrases;  // with a | between each two
  std::string_view advice;
  bool runs_in_flink = false;
};

constexpr Hint kHints[] = {
    {"create source",
     "CREATE SOURCE is spelt CREATE TABLE name (columns) WITH (event_time = 'ts'); inputs are "
     "given when the query is run"},
    {"create stream",
     "CREATE STREAM is spelt CREATE TABLE name (columns) WITH (event_time = 'ts')"},
    {"create sink",
     "CREATE SINK is not needed; write CREATE MATERIALIZED VIEW name AS SELECT ... for an output"},
    {"emit on|emit changes|emit final",
     "EMIT is not needed, as a window's rows are always sent once, when it closes; remove it"},
    {"window tumbling|window hopping|window session", kWindowAdvice},
    {"order by",
     "ORDER BY is not supported here, as a stream has no end to sort by and the first rows would "
     "be revised; rank the rows of each window with row_number() OVER (PARTITION BY window_end "
     "ORDER BY ...)",
     true},
    {"limit|offset|fetch|select top",
     "LIMIT, OFFSET and FETCH are not supported, as a stream has no end; write QUALIFY "
     "row_number() OVER (PARTITION BY window_end ORDER BY ...) <= 10, or stop reading results"},
    {"into", "SELECT INTO is not supported; write CREATE VIEW name AS SELECT ..."},
    {"values (", "VALUES is not supported; declare a lookup table, which has no event time"},
    {"for update|for share", "there are no locks; remove FOR UPDATE or FOR SHARE"},
    {"with recursive|recursive view",
     "WITH RECURSIVE is not supported; a query can read only what comes before it"},
    {"intersect|except|minus select",
     "INTERSECT and EXCEPT are not supported; write WHERE EXISTS (...) or NOT EXISTS (...), with a "
     "time bound",
     true},
    {"* exclude|* replace", "* takes no EXCLUDE or REPLACE; list the columns"},
    {"distinct on",
     "DISTINCT ON is not supported; write QUALIFY row_number() OVER (PARTITION BY key ORDER BY ts) "
     "= 1"},
    {"grouping sets|by distinct",
     "ROLLUP, CUBE and GROUPING SETS are not supported; write a SELECT for each grouping, with "
     "UNION ALL between them"},
    {"by all", "GROUP BY ALL is not supported; list the keys and a window column"},
    {"natural", "NATURAL JOIN is not supported; name the columns with USING or ON"},
    {"cross apply|outer apply|lateral view",
     "write CROSS JOIN UNNEST(array) AS name, or LEFT JOIN ... ON true"},
    {"left asof|inner asof", "ASOF comes first; write ASOF JOIN or ASOF LEFT JOIN"},
    {"match_condition (",
     "write the time's condition in ON: ASOF JOIN b ON a.key = b.key AND a.ts >= b.ts"},
    {"tablesample", "TABLESAMPLE is not supported; filter with WHERE, as on id % 100 = 0"},
    {"pivot (|unpivot (",
     "PIVOT and UNPIVOT are not supported; write an aggregate with FILTER for each column, or "
     "UNION ALL"},
    {"collate", "COLLATE is not supported; text is ordered by its bytes"},
    {"similar|rlike|regexp",
     "SIMILAR TO and RLIKE are not supported; write text ~ 'regular expression', which in Flink's "
     "dialect is REGEXP(text, '...')"},
    {"any (|some (|all (",
     "ANY and ALL are not supported; write IN (a, b, ...), EXISTS (...), AND or OR"},
    {"array [|array (",
     "arrays cannot be built in a query; write IN (a, b, ...), or string_to_array('a,b', ',')"},
    {"$|?", "parameters are not supported; write the value itself"},
    {"overlaps", "OVERLAPS is not supported; write a.starts < b.ends AND b.starts < a.ends"},
    {"placing", "OVERLAY is not supported; join its parts with ||, left and substring"},
    {"exclude current|exclude group|exclude ties|exclude no",
     "a frame takes no EXCLUDE; end it at 1 PRECEDING"},
    {"all rows",
     "ALL ROWS PER MATCH is not supported; write ONE ROW PER MATCH, whose inputs are all the rows "
     "of the match"},
    {"subset", "SUBSET is not supported; name each variable in the measure, or none for all rows"},
    {"permute (", "PERMUTE is not supported; write the orders as alternatives, as in (a b | b a)"},
    {"{ -|( ^", "exclusions and anchors are not supported in a PATTERN; remove them"},
    {"measures running|measures final|, running|, final",
     "RUNNING and FINAL are not needed; DEFINE reads the rows so far, and MEASURES all of them"},
    {"default|check (|unique|references|foreign key",
     "constraints and defaults are not supported; remove this, and check rows with WHERE or fill "
     "them in with coalesce"},
    {"inherits (", "INHERITS is not supported; list the columns"},
    {"distributed by|distributed into", "DISTRIBUTED is not supported; remove it"},
    {"with no data", "WITH NO DATA is not supported; remove it"},
    {"with check|with local check|with cascaded", "a view takes no CHECK OPTION; remove it"},
    {"set local|reset all", "this form is not supported; write SET name = 'value', or RESET name"},
    {") . *", "a ROW cannot be spread with .*; list its fields, as in (c).a, (c).b"},
    {"as identity", "IDENTITY columns are not supported; remove this, as every row has an id"},
    {"with wrapper|with conditional|with unconditional|without array",
     "JSON_QUERY takes no WRAPPER; remove it"},
};

constexpr std::string_view kStatements =
    "drop alter delete update merge truncate use show describe explain analyze copy grant load add "
    "begin commit call compile execute";

bool starts_hint(const Tokens& tokens, std::size_t index, std::string_view phrases) {
  for (std::size_t end = 0; end != std::string_view::npos; phrases.remove_prefix(end + 1)) {
    end = phrases.find('|');
    if (match_phrase(tokens, index, phrases.substr(0, end)) != 0) return true;
  }
  return false;
}

bool starts_statement(const Tokens& tokens, std::size_t index) {
  return index == 0 || word_at(tokens, index - 1) == ";";
}

void refuse_known_phrase(const Tokens& tokens, std::size_t index) {
  const Token& token = tokens[index];
  for (const Hint& hint : kHints) {
    if (!starts_hint(tokens, index, hint.phrases)) continue;
    refuse(token.location, "{}{}{}", hint.advice, hint.runs_in_flink ? ", " : "",
           hint.runs_in_flink ? kRunsInFlink : "");
  }
  if (token.word == "interval" && tokens[index + 1].kind == Token::Kind::number) {
    refuse(token.location, "an interval needs quotes; write INTERVAL '{} {}'",
           tokens[index + 1].text, word_at(tokens, index + 2));
  }
  const bool creates_other =
      token.word == "create" &&
      is_among(word_at(tokens, index + 1),
               "index unique schema database catalog type sequence trigger extension model");
  if (starts_statement(tokens, index) && (creates_other || is_among(token.word, kStatements))) {
    refuse(token.location,
           "this statement is not supported; a query is made of SET, CREATE TABLE, CREATE VIEW, "
           "CREATE MATERIALIZED VIEW and a final SELECT");
  }
}

// The grammar reads these as a call or a subscript, and stops only somewhere inside the brackets.
void refuse_constructor_around(const Tokens& tokens, std::size_t index) {
  for (int depth = 0; index-- > 1 && word_at(tokens, index) != ";";) {
    if (is_among(tokens[index].word, ") ]")) ++depth;
    if (!is_among(tokens[index].word, "( [") || depth-- > 0) continue;
    const Token& name = tokens[index - 1];
    if (!is_among(name.word, "map json_object json_array json_objectagg json_arrayagg")) return;
    refuse(name.location,
           "maps and JSON cannot be built in a query; use separate columns, which --format jsonl "
           "prints as one object");
  }
}

}  // namespace

void refuse_foreign_syntax(const Tokens& tokens, Dialect dialect) {
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    const Token& next = tokens[i + 1];
    if (is_among(tokens[i].word, "semi anti") && is_among(next.word, "join left inner") &&
        !is_among(word_at(tokens, i - 1), "as from join . =")) {
      refuse(tokens[i].location,
             "SEMI and ANTI joins are spelt WHERE EXISTS (SELECT ...) and WHERE NOT EXISTS");
    }
    const Token& unit = tokens[i + 2];
    if (dialect == Dialect::headwater && tokens[i].word == "interval" &&
        next.kind == Token::Kind::string &&
        next.text.find_first_not_of("0123456789.+- ") == std::string::npos &&
        unit.kind == Token::Kind::word && !is_among(unit.word, "day hour minute second") &&
        parse_duration("1 " + unit.word)) {
      refuse(unit.location, "the unit belongs inside the quotes; write INTERVAL '{} {}'", next.text,
             unit.word);
    }
  }
}

void refuse_syntax(const Tokens& tokens, SqlLocation location, Dialect dialect) {
  const auto reached = [&](const Token& token) {
    return token.location + std::max<std::ptrdiff_t>(std::ssize(token.written), 1) > location;
  };
  const std::size_t at = std::min<std::size_t>(
      std::ranges::find_if(tokens, reached) - tokens.begin(), tokens.size() - 1);
  const Token& token = tokens[at];
  const char quote = dialect == Dialect::flink ? '`' : '"';
  if (is_reserved(token) && is_among(word_at(tokens, at - 1), "( , select") &&
      (tokens[at + 1].kind == Token::Kind::word || is_among(word_at(tokens, at + 1), ", )")) &&
      !is_among(token.word, "select unique default")) {
    refuse(location, "syntax error at the reserved word {0}; if it is a name, write {1}{2}{1}",
           token.word, quote, token.text);
  }
  // The grammar may take the first words of a foreign phrase for names, and stop only later.
  for (std::size_t i = at - std::min<std::size_t>(at, 2); i <= at && i + 1 < tokens.size(); ++i) {
    const bool is_part_of_query = i < at && is_among(tokens[i].word, "order into default all");
    if (!is_part_of_query || (tokens[i].word == "into" && word_at(tokens, i - 1) != "insert")) {
      refuse_known_phrase(tokens, i);
    }
  }
  refuse_constructor_around(tokens, at);
  if (token.written == ":" && (word_at(tokens, at - 1) == "[" || word_at(tokens, at - 2) == "["))
    refuse(location, "slices are not supported; take single elements, as in a[1], or use UNNEST");
  if (token.word == "-" && is_among(word_at(tokens, at - 4), "decimal numeric"))
    refuse(location, "a DECIMAL's scale cannot be negative; use 0, and round(x, -1) or its like");
  std::size_t first = at;
  while (!starts_statement(tokens, first)) --first;
  if (tokens[first].word == "set" && word_at(tokens, at - 1) == "interval")
    refuse(tokens[at - 1].location, "a setting takes one value, in quotes; remove INTERVAL");
  if (first < at) refuse_known_phrase(tokens, first);
  if (token.kind == Token::Kind::end) refuse(location, "syntax error at the end of the query");
  refuse(location, "syntax error at or near \"{}\"", cut_to(token.written, 64));
}

}  // namespace hw::sql
