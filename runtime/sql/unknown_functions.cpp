// What to say about a function that other engines have.

#include "runtime/aggregates/builtin_aggregates.hpp"
#include "runtime/sql/flink_functions.hpp"
#include "runtime/sql/functions.hpp"
#include "runtime/sql/typing.hpp"
#include "runtime/syntax/lexer.hpp"

namespace hw::sql {
namespace {

struct Equivalent {
  std::string_view names;  // with a space between each two
  std::string_view advice;
  std::string_view in_flink{};  // if that dialect has a better way
};

constexpr Equivalent kEquivalents[] = {
    {"now proctime random rand clock_timestamp current_row_timestamp getdate sysdate uuid "
     "gen_random_uuid",
     "results depend on the rows alone, so use a column"},
    {"if iif iff decode", "write CASE WHEN ... THEN ... ELSE ... END"},
    {"ifnull nvl isnull", "write coalesce(a, b)"},
    {"date_format strftime format_datetime formatdatetime format_timestamp",
     "write to_char(ts, 'YYYY-MM-DD HH24:MI')", "write DATE_FORMAT(ts, 'yyyy-MM-dd HH:mm')"},
    {"strptime str_to_date parse_timestamp date_parse parse_datetime to_date",
     "write to_timestamp(text, 'YYYY-MM-DD HH24:MI')",
     "write TO_TIMESTAMP(text, 'yyyy-MM-dd HH:mm')"},
    {"from_unixtime to_timestamp_ltz timestamp_millis timestamp_seconds epoch_ms",
     "write to_timestamp(seconds)"},
    {"unix_timestamp to_unixtime epoch", "write extract(epoch FROM ts)"},
    {"year quarter month week day hour minute second dayofweek dayofmonth dayofyear weekday "
     "datepart",
     "write extract(hour FROM ts), or the like for another field"},
    {"date", "write date_trunc('day', ts)"},
    {"time_bucket time_floor",
     "write date_bin(INTERVAL '5 minutes', ts, '1970-01-01'), or use TUMBLE"},
    {"timestampdiff datediff date_diff timestamp_diff age",
     "write extract(epoch FROM later - earlier), which gives seconds",
     "write TIMESTAMPDIFF(SECOND, earlier, later)"},
    {"timestampadd dateadd date_add date_sub add_months make_interval",
     "write ts + n * INTERVAL '1 minute', or the like"},
    {"convert_tz from_utc_timestamp", "write ts AT TIME ZONE 'Europe/Berlin'"},
    {"split_index substring_index", "write split_part(text, separator, n), which counts from 1"},
    {"split string_split str_split", "write string_to_array(text, separator)"},
    {"instr locate charindex index_of", "write strpos(text, part)"},
    {"contains", "write strpos(text, part) > 0"},
    {"len strlen", "write length(text)"},
    {"lcase ucase", "write lower(text) or upper(text)"},
    {"startswith endswith", "write starts_with(text, part) or ends_with(text, part)"},
    {"format printf", "write concat(a, b, ...)"},
    {"regexp rlike regexp_matches regexp_contains regexp_full_match match",
     "write text ~ 'pattern' to test it, or regexp_match(text, 'pattern') for its groups"},
    {"json_value json_query json_extract json_extract_scalar json_extract_string get_json_object "
     "extractjsonfield json_exists jsonb_path_query",
     "write json ->> 'key' for text, json -> 'key' for JSON, or json #>> '{key,0}' for a path"},
    {"json_build_object jsonb_build_object json_build_array jsonb_build_array to_json to_jsonb "
     "row_to_json",
     "JSON cannot be built in a query; use separate columns, which a .jsonl output writes as an "
     "object"},
    {"mode", "count each value with GROUP BY in a view, and write arg_max(value, n) over that"},
    {"parse_json from_json", "write text::json"},
    {"unnest explode flatten json_array_elements json_array_elements_text jsonb_array_elements "
     "regexp_split_to_table",
     "it makes rows, so write it in FROM: FROM t, UNNEST(t.items) AS item"},
    {"size array_size", "write cardinality(array)"},
    {"row struct named_struct", "rows cannot be built in a query; use separate columns"},
    {"listagg group_concat array_agg collect collect_list collect_set list json_agg json_arrayagg",
     "write string_agg(text, ',')"},
    {"quantile quantile_cont percentile approx_percentile percentile_approx approx_quantile",
     "write percentile_cont(0.95) WITHIN GROUP (ORDER BY x)"},
    {"quantile_disc", "write percentile_disc(0.95) WITHIN GROUP (ORDER BY x)"},
    {"approx_count_distinct approx_distinct count_distinct uniq", "write count(DISTINCT x)"},
    {"count_if countif sumif", "write count(*) FILTER (WHERE ...), or the like for sum"},
    {"argmax argmin", "write arg_max(x, by) or arg_min(x, by)"},
    {"any_value arbitrary earliest_by_offset latest_by_offset", "write first(x) or last(x)"},
    {"mean", "write avg(x)"},
    {"std stdev", "write stddev(x)"},
    {"truncate", "write trunc(x, digits)"},
    {"log2", "write log(2, x)"},
    {"div", "write a / b, which on BIGINTs drops the fraction"},
    {"safe_cast to_number", "write TRY_CAST(x AS type), which gives NULL where CAST fails"},
    {"rollup cube grouping",
     "ROLLUP, CUBE and GROUPING SETS are not supported; write a SELECT for each grouping, with "
     "UNION ALL between them"},
    {"prev next classifier match_number match_rowtime",
     "MATCH_RECOGNIZE has PREV, FIRST, LAST and MATCH_ROWTIME; elsewhere write lag(x) OVER (...)"},
};

void add_names(std::span<const SpecialFunction> table, std::vector<std::string_view>& known) {
  for (const SpecialFunction& function : table) {
    for (std::string_view rest = function.names; !rest.empty();) {
      known.push_back(rest.substr(0, rest.find(' ')));
      rest.remove_prefix(std::min(known.back().size() + 1, rest.size()));
    }
  }
}

}  // namespace

void refuse_unknown_function(const FunctionCall& call, std::span<const SpecialFunction> specials) {
  const bool is_flink = call.binder.is_flink();
  for (const auto& [names, advice, in_flink] : kEquivalents) {
    if (!is_among(call.name(), names)) continue;
    refuse(call.location(), "there is no function {} here; {}", call.name(),
           is_flink && !in_flink.empty() ? in_flink : advice);
  }
  std::vector<std::string_view> known{"lag", "row_number", "rank", "dense_rank"};
  for (const AggregateFunction& function : builtin_aggregates()) {
    known.insert(known.end(), function.names.begin(), function.names.end());
  }
  add_names(specials, known);
  if (is_flink) add_names(flink_functions(), known);
  for (const auto& function : call.binder.catalog.functions) known.push_back(function->name);
  for (const Builtin& function : builtins()) {
    if (is_builtin(function.name)) known.push_back(function.name);
  }
  refuse(call.location(), "there is no function {}{}", call.name(),
         suggest(call.name(), known, "; a program can add its own before it opens the pipeline"));
}

}  // namespace hw::sql
