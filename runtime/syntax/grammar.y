// The grammar of both dialects. Where the two agree it is PostgreSQL's, with the same precedence of
// operators. keywords.cpp decides which words are keywords, and advice.cpp explains errors.

%require "3.6"
%define api.pure full
%define api.prefix {hw_sql_}
%define api.token.prefix {T_}
%param {hw::sql::TreeBuilder& b}
%expect 0

%code requires {
#include "runtime/syntax/tree_builder.hpp"
}

%code {
// With its whole stack in place from the start, the parser allocates nothing that an exception
// from an action could leak.
#define YYINITDEPTH 10000
#define YYMAXDEPTH YYINITDEPTH

using namespace hw::sql;
using namespace hw::sql::tree;
using Kind = Expr::Kind;
using Fields = std::vector<TypeName::Field>;

namespace {

int hw_sql_lex(HW_SQL_STYPE* value, TreeBuilder& b) { return (value->token = &b.next_token())->symbol; }

void hw_sql_error(TreeBuilder& b, std::string_view message) {
  if (message == "memory exhausted") refuse_nesting(b.last_token().location);
  throw SyntaxError{b.last_token().location};
}

constexpr std::string_view kNoWatermark =
    "WATERMARK FOR is spelt as options here; after the columns, write WITH (event_time = 'ts', "
    "lateness = '5 seconds')";
constexpr std::string_view kNoConstraints =
    "constraints and LIKE are not supported; list only columns";
constexpr std::string_view kNoInsert =
    "INSERT is not supported, as rows are given when the query is run; for an output, write CREATE "
    "MATERIALIZED VIEW name AS SELECT ...";
constexpr std::string_view kNoTableWord =
    "a window takes no TABLE or DESCRIPTOR; write FROM TUMBLE(stream, time_column, INTERVAL '1 minute')";
constexpr std::string_view kNoJsonClause = "this clause is Flink's; write json ->> 'key', and cast that";

}  // namespace
}

%union {
  const hw::sql::Token* token;
  hw::sql::tree::Names* names;
  hw::sql::tree::Expr* expr;
  hw::sql::tree::Exprs* exprs;
  hw::sql::tree::TypeName* type;
  std::vector<hw::sql::tree::TypeName::Field>* fields;
  hw::sql::tree::SortItems* order;
  hw::sql::tree::FrameBound* bound;
  hw::sql::tree::Frame* frame;
  hw::sql::tree::Window* window;
  hw::sql::tree::Windows* windows;
  hw::sql::tree::Target* target;
  hw::sql::tree::Targets* targets;
  hw::sql::tree::Pattern* pattern;
  hw::sql::tree::MatchRecognize* match;
  hw::sql::tree::Alias* alias;
  hw::sql::tree::TableRef* table;
  hw::sql::tree::TableRefs* tables;
  hw::sql::tree::Query* query;
  hw::sql::tree::NamedQuery* named;
  hw::sql::tree::NamedQueries* with;
  hw::sql::tree::ColumnDefinition* column;
  hw::sql::tree::CreateTable* create;
  hw::sql::tree::Option* option;
  hw::sql::tree::Options* options;
}

%token <token> NAME NUMBER STRING BYTES COMPARISON OTHER_SYMBOL CAST_MARK ARROW
%token <token> '(' ')' '[' ']' '{' '}' ',' ';' '.' '+' '-' '*' '/' '%' '^' '<' '>' '=' '|' '?'
// Reserved words. One symbol may stand for several, as DIRECTION does for ASC and DESC.
%token <token> ALL AND ARRAY AS BOOLEAN CASE CAST CONSTRAINT CREATE CROSS DEFAULT DIRECTION DISTINCT
  ELSE END FOR FROM HAVING IN INNER IS JOIN LATERAL LIKE NOT NULL NULL_TEST ON ONLY OR OUTER
  OUTER_SIDE RESERVED RESERVED_FUNCTION RETURNING SELECT SYMMETRY TABLE THEN TO TRIM_SIDE UNION
  USING WHEN WHERE WINDOW WITH
// Words that may also be names.
%token <token> BETWEEN DEFINE ESCAPE EXISTS EXTRACT FILTER FRAME_UNIT FUNCTION INTERVAL MEASURES
  OPERATOR OVER PATTERN POSITION QUALIFY SUBSTRING TRIM VIEW WITHIN
// Phrases, and words that are keywords only among certain others.
%token <token> AFTER_MATCH_SKIP AS_OF ASOF AT_TIME_ZONE GENERATED GROUP_BY IF_NOT_EXISTS INSERT JSON_TEST
  MATCH_RECOGNIZE NOT_BEFORE_TEST NOT_ENFORCED NULL_TREATMENT NULLS_BEFORE_OVER NULLS_ORDER ONE_ROW_PER_MATCH ORDER_BY
  PARTITION_BY PARTITIONED_BY PRIMARY_KEY RESET SET STATEMENT_SET TIME_ZONE UNIT UNIT_TO
  WATERMARK_FOR WITH_DATA WITH_ORDINALITY WITHIN_GROUP WITHOUT_OIDS ZONE_SUFFIX

%type <token> name alias_name base_name function_name label bare_label unreserved column_keyword
  function_keyword symbol other_symbol optional_not optional_direction optional_nulls_order
  optional_symmetry union_kind select_kind join_side setting_value
  option_value json_behaviour
%type <names> dotted_name function_path names optional_names column_list modifiers units skip skip_words
%type <expr> expr low_expr primary postfix call call_start argument table_argument literal interval
  frame_offset optional_expr optional_else optional_filter optional_where optional_having
  optional_qualify optional_within as_of json_clause
%type <exprs> exprs arguments whens json_clauses optional_partition optional_group substring_arguments
  trim_arguments
%type <type> type simple_type named_type
%type <fields> fields field_types
%type <order> sort_items optional_order optional_within_group
%type <bound> frame_bound
%type <frame> optional_frame
%type <window> window window_clauses over
%type <windows> windows optional_windows
%type <target> target
%type <targets> targets optional_targets measures optional_measures definitions optional_definitions
%type <pattern> pattern pattern_sequence pattern_factor pattern_repetition pattern_primary
%type <match> match_recognize
%type <alias> alias optional_alias
%type <table> table single_table joined_table join_condition table_function
%type <tables> tables
%type <query> query bare_query query_in_parentheses query_term simple_query optional_as_query
%type <named> with_query
%type <with> with_queries
%type <column> column
%type <create> table_elements table_head table_definition
%type <option> option
%type <options> options

%left UNION
%left OR
%left AND
%precedence NOT
%nonassoc IS NULL_TEST
%nonassoc '<' '>' '=' COMPARISON
%nonassoc BETWEEN IN LIKE NOT_BEFORE_TEST
%nonassoc ESCAPE
%left OTHER_SYMBOL OPERATOR
%left '+' '-'
%left '*' '/' '%'
%left '^'
%left AT_TIME_ZONE
%precedence UNARY
%precedence ')'
%precedence CAST_MARK
%left JOIN CROSS OUTER_SIDE INNER ASOF

%%

// ---- Statements

script: statement | script ';' statement

statement:
  %empty
| query { b.add_statement(b.start_of(*$1), static_cast<const Query*>($1)); }
| setting
| insert
| STATEMENT_SET { b.only_in_flink($1, kNoInsert); }
| STATEMENT_SET insert
| END { b.only_in_flink($1, "there are no transactions or blocks; remove END"); }
| CREATE modifiers TABLE table_definition optional_as_query { b.create_table($1, $2, $4, $5); }
| CREATE modifiers VIEW if_not_exists dotted_name optional_names view_options AS query with_data
    { b.create_view($1, $2, {b.unqualified(*$5), b.items($6), $9}); }
| CREATE modifiers FUNCTION if_not_exists dotted_name function_definition
    { b.only_in_flink($1, "CREATE FUNCTION is not supported; a program adds its functions before it opens the pipeline");
      b.add_statement($1->location, CreateFunction{b.unqualified(*$5)}); }

modifiers:
  %empty { $$ = b.make<Names>(); }
| modifiers NAME { $$ = b.add($1, b.word($2)); }
| modifiers OR NAME { $$ = b.add($1, b.word($3)); }

if_not_exists: %empty | IF_NOT_EXISTS
with_data: %empty | WITH_DATA
optional_as_query: %empty { $$ = nullptr; } | AS query { $$ = $2; }
function_definition: AS STRING | '(' | function_definition NAME | function_definition USING NAME STRING

view_options:
  %empty
| comment
| WITH { refuse($1->location, "a view takes no options; remove WITH (...)"); }

comment: NAME STRING { b.expect($1, "comment"); b.only_in_flink($1, "write a comment after --"); }

insert:
  INSERT dotted_name query
    { b.only_in_flink($1, kNoInsert); b.add_statement($1->location, Insert{{b.unqualified(*$2), {}, $3}}); }
| INSERT dotted_name column_list query
    { b.only_in_flink($1, kNoInsert); b.add_statement($1->location, Insert{{b.unqualified(*$2), *$3, $4}}); }

setting:
  SET name assigns setting_values
| SET name assigns setting_value { b.add_statement($1->location, Set{{$2->text, $1->location}, b.name($4)}); }
| SET name assigns DEFAULT { b.add_statement($1->location, Set{{$2->text, $1->location}}); }
| SET TIME_ZONE setting_value
    { b.add_statement($1->location, Set{{"timezone", $1->location}, $3->word == "local" ? std::nullopt : std::optional(b.name($3))}); }
| SET TIME_ZONE DEFAULT { b.add_statement($1->location, Set{{"timezone", $1->location}}); }
| SET STRING '=' STRING
    { b.only_in_flink($2, "a setting's name has no quotes; write SET state_ttl = '1 day', for example");
      b.add_statement($1->location, Set{b.name($2), b.name($4)}); }
| RESET name { b.add_statement($1->location, Set{{$2->text, $1->location}}); }
| RESET STRING { b.add_statement($1->location, Set{b.name($2)}); }
| RESET TIME_ZONE { b.add_statement($1->location, Set{{"timezone", $1->location}}); }

assigns: '=' | TO
setting_values: setting_value ',' { refuse($1->location, "a setting takes one value, in quotes"); }
setting_value:
  STRING
| name
| NUMBER { $$ = $1; refuse($1->location, "a setting takes one value, in quotes"); }

// ---- Tables

table_definition:
  table_head
| table_definition comment
| table_definition WITHOUT_OIDS
| table_definition WITH '(' options ')' { $$->options.insert($$->options.end(), $4->begin(), $4->end()); }
| table_definition PARTITIONED_BY column_list
    { b.only_in_flink($2, "a table takes no PARTITIONED BY; each of its inputs is a partition"); }
| table_definition PARTITION_BY
    { $$ = $1; refuse($2->location, "PARTITION BY is not supported on a table; each of its inputs is a partition"); }
| table_definition LIKE dotted_name like_options { b.only_in_flink($2, kNoConstraints); $$->like = b.unqualified(*$3); }

table_head:
  if_not_exists dotted_name { $$ = b.make(CreateTable{b.unqualified(*$2)}); }
| if_not_exists dotted_name '(' ')' { $$ = b.make(CreateTable{b.unqualified(*$2)}); }
| if_not_exists dotted_name '(' table_elements table_element ')' { ($$ = $4)->name = b.unqualified(*$2); }

like_options: %empty | '(' like_words ')'
like_words: %empty | like_words NAME | like_words ALL

// Those before the last. Each `table_element` adds itself to them.
table_elements: %empty { $$ = b.make<CreateTable>(); } | table_elements table_element ','

table_element:
  column { $<create>0->columns.push_back(*$1); }
| WATERMARK_FOR dotted_name AS expr
    { b.only_in_flink($1, kNoWatermark);
      $<create>0->watermark_column = b.dotted(*$2);
      $<create>0->watermark = $4; }
| constraint_name PRIMARY_KEY column_list not_enforced
    { b.only_in_flink($2, kNoConstraints); $<create>0->primary_key = *$3; }
| LIKE { refuse($1->location, "{}", kNoConstraints); }

constraint_name: %empty | CONSTRAINT name
not_enforced: %empty | NOT_ENFORCED

column:
  name type { $$ = b.make(ColumnDefinition{b.name($1), $2}); }
| name AS expr
    { b.only_in_flink($2, "a computed column is spelt name type GENERATED ALWAYS AS (expression) STORED");
      $$ = b.make(ColumnDefinition{b.name($1), nullptr, $3}); }
| column GENERATED '(' expr ')' { $$->generated = $4; }
| column NAME { b.column_attribute($1, $2); }
| column NAME STRING { b.expect($2, "comment"); b.column_attribute($1, $2); }
| column NAME FROM STRING { b.expect($2, "metadata"); b.column_attribute($1, $2); }
| column PRIMARY_KEY not_enforced { b.column_attribute($1, $2); }
| column NULL { b.column_attribute($1, $2); }

options: option { $$ = b.list<Options>(*$1); } | options ',' option { $$ = b.add($1, *$3); }

option:
  label '=' option_value { $$ = b.make(Option{{}, b.name($1), $3->text}); }
| label '.' label '=' option_value { $$ = b.make(Option{b.name($1), {$3->text, $1->location}, $5->text}); }
| STRING '=' STRING
    { b.only_in_flink($1, "an option's name has no quotes; write WITH (event_time = 'ts'), for example");
      $$ = b.make(Option{{}, b.name($1), $3->text}); }
| label '=' NUMBER { $$ = nullptr; refuse($1->location, "an option's value goes in quotes; write {} = '...'", $1->text); }

option_value: STRING | label

// ---- Types

type:
  simple_type
| NAME '<' fields '>' { b.expect($1, "row"); $$ = b.nested_type($1, "row", *$3); }
| NAME '<' field_types '>' { b.expect($1, "map"); $$ = b.nested_type($1, "map", *$3); }
| ARRAY '<' type '>' { $$ = b.nested_type($1, "array", {{{}, $3}}); }
| type ARRAY { $$ = b.nested_type($2, "array", {{{}, $1}}); }
| type NOT NULL { ColumnDefinition column; b.column_attribute(&column, $2); }

// What may follow ::, where a < would be a comparison.
simple_type:
  named_type
| named_type ZONE_SUFFIX
| NAME '(' fields ')' { b.expect($1, "row struct"); $$ = b.nested_type($1, "row", *$3); }
| INTERVAL { $$ = b.type({b.name($1)}); }
| INTERVAL units { $$ = b.type({b.name($1)}); $$->units = *$2; }
| simple_type '[' ']' { $$ = b.nested_type($2, "array", {{{}, $1}}); }

named_type:
  NAME { $$ = b.type({b.name($1)}); }
| NAME '.' NAME { $$ = b.type({b.name($1), b.name($3)}); }
| NAME '(' NUMBER ')' { $$ = b.type({b.name($1)}); $$->modifiers = {b.whole_number($3)}; }
| NAME '(' NUMBER ',' NUMBER ')' { $$ = b.type({b.name($1)}); $$->modifiers = {b.whole_number($3), b.whole_number($5)}; }

fields:
  name type field_comment { $$ = b.list<Fields>({b.name($1), $2}); }
| fields ',' name type field_comment { $$ = b.add($1, {b.name($3), $4}); }

field_comment: %empty | STRING
field_types: NAME ',' type { $$ = b.make(Fields{{{}, b.type({b.name($1)})}, {{}, $3}}); }

units:
  UNIT unit_digits { $$ = b.list<Names>(b.word($1)); }
| UNIT unit_digits UNIT_TO UNIT unit_digits { $$ = b.make(Names{b.word($1), b.word($4)}); }

unit_digits: %empty | '(' NUMBER ')'

// ---- Queries

query: bare_query | query_in_parentheses %prec UNARY
query_in_parentheses: '(' bare_query ')' { $$ = $2; } | '(' query_in_parentheses ')' { $$ = $2; }
bare_query: simple_query | WITH with_queries query_term { $$ = b.with($2, $3); }
query_term: simple_query | query_in_parentheses

with_queries: with_query { $$ = b.list<NamedQueries>(*$1); } | with_queries ',' with_query { $$ = b.add($1, *$3); }

// [NOT] MATERIALIZED changes nothing: a WITH query is always computed once.
with_query: name optional_names AS materialized query_in_parentheses { $$ = b.make(NamedQuery{b.name($1), b.items($2), $5}); }
materialized: %empty | NAME { b.expect($1, "materialized"); }

simple_query:
  SELECT select_kind optional_targets { $$ = b.select({$1->location, {}, b.items($3)}); }
| SELECT select_kind optional_targets FROM tables optional_where optional_group optional_having optional_windows optional_qualify
    { $$ = b.select({$1->location, $2 ? std::optional($2->location) : std::nullopt, b.items($3), *$5, $6, b.items($7), $8, b.items($9), $10}); }
| TABLE dotted_name
    { $$ = b.select({.keyword = $1->location, .targets = {{b.expr(Kind::star, $1), {}, $1->location}},
                     .from = {b.table({.location = $1->location, .name = b.unqualified(*$2)}, nullptr)}}); }
| query_term UNION union_kind query_term { $$ = b.union_of($1, $3, $2, $4); }

select_kind: %empty { $$ = nullptr; } | ALL { $$ = nullptr; } | DISTINCT
union_kind: %empty { $$ = nullptr; } | DISTINCT { $$ = nullptr; } | ALL

optional_targets: %empty { $$ = nullptr; } | targets
targets: target { $$ = b.list<Targets>(*$1); } | targets ',' target { $$ = b.add($1, *$3); }

target:
  expr { $$ = b.make(Target{$1, {}, b.start_of(*$1)}); }
| expr bare_label { $$ = b.make(Target{$1, b.name($2), b.start_of(*$1)}); }
| expr AS label { $$ = b.make(Target{$1, b.name($3), b.start_of(*$1)}); }
| '*' { $$ = b.make(Target{b.expr(Kind::star, $1), {}, $1->location}); }

optional_where: %empty { $$ = nullptr; } | WHERE expr { $$ = $2; }
optional_having: %empty { $$ = nullptr; } | HAVING expr { $$ = $2; }
optional_qualify: %empty { $$ = nullptr; } | QUALIFY expr { $$ = $2; }
optional_group:
  %empty { $$ = nullptr; }
| GROUP_BY exprs { $$ = $2; }
| GROUP_BY ALL exprs { $$ = $3; }

optional_windows: %empty { $$ = nullptr; } | WINDOW windows { $$ = $2; }
windows:
  name AS window { $3->name = b.name($1); $$ = b.list<Windows>($3); }
| windows ',' name AS window { $5->name = b.name($3); $$ = b.add($1, $5); }

// ---- FROM

tables: table { $$ = b.list<TableRefs>($1); } | tables ',' table { $$ = b.add($1, $3); }
table: single_table | joined_table

single_table:
  dotted_name optional_alias { $$ = b.table({.location = $1->front().location, .name = b.unqualified(*$1)}, $2); }
| dotted_name '*' optional_alias { $$ = b.table({.location = $1->front().location, .name = b.unqualified(*$1)}, $3); }
| ONLY name optional_alias { $$ = b.table({.location = $2->location, .name = b.name($2)}, $3); }
| ONLY '(' name ')' optional_alias { $$ = b.table({.location = $3->location, .name = b.name($3)}, $5); }
| dotted_name as_of optional_alias { $$ = b.table({.location = $1->front().location, .name = b.unqualified(*$1), .as_of = $2}, $3); }
| dotted_name alias as_of { $$ = b.table({.location = $1->front().location, .name = b.unqualified(*$1), .as_of = $3}, $2); }
| query_in_parentheses optional_alias { $$ = b.table({.kind = TableRef::Kind::subquery, .location = b.start_of(*$1), .query = $1}, $2); }
| table_function optional_alias { $$ = b.table(*$1, $2); }
| LATERAL table_function optional_alias { $$ = b.table(*$2, $3); }
| LATERAL query_in_parentheses
    { $$ = nullptr; refuse($1->location, "LATERAL takes only UNNEST and its like; write a JOIN with ON, or an ASOF JOIN for the latest row"); }
| single_table MATCH_RECOGNIZE '(' match_recognize ')' optional_alias
    { $$ = b.table({.kind = TableRef::Kind::match, .location = $2->location, .left = $1, .match = $4}, $6); }

as_of:
  AS_OF dotted_name { $$ = b.reference(Kind::column, $2); }
| AS_OF function_path '(' ')' { $$ = b.call(*$2, nullptr); }

table_function:
  call_start { $$ = b.make(TableRef{.kind = TableRef::Kind::function, .location = $1->location, .function = $1}); }
| TABLE '(' call_start ')'
    { b.only_in_flink($1, kNoTableWord);
      $$ = b.make(TableRef{.kind = TableRef::Kind::function, .location = $3->location, .function = $3}); }
| table_function WITH_ORDINALITY { $$->has_ordinality = true; }

optional_alias: %empty { $$ = nullptr; } | alias
alias:
  AS name optional_names { $$ = b.make(Alias{b.name($2), b.items($3)}); }
| alias_name optional_names { $$ = b.make(Alias{b.name($1), b.items($2)}); }

joined_table:
  '(' joined_table ')' { $$ = $2; }
| table CROSS JOIN table { $$ = b.join($1, nullptr, $4, nullptr); }
| table JOIN table join_condition { $$ = b.join($1, nullptr, $3, $4); }
| table join_side JOIN table join_condition { $$ = b.join($1, $2, $4, $5); }
| table ASOF JOIN table join_condition { ($$ = b.join($1, nullptr, $4, $5))->is_asof = true; }
| table ASOF join_side JOIN table join_condition { ($$ = b.join($1, $3, $5, $6))->is_asof = true; }

join_side: INNER | OUTER_SIDE | OUTER_SIDE OUTER
join_condition:
  ON expr { $$ = b.make(TableRef{.on = $2}); }
| USING column_list { $$ = b.make(TableRef{.using_columns = *$2}); }

// ---- MATCH_RECOGNIZE

match_recognize:
  optional_partition optional_order optional_measures rows_per_match skip PATTERN '(' pattern ')' optional_within optional_definitions
    { $$ = b.make(MatchRecognize{b.items($1), b.items($2), b.items($3), b.items($5), $8, $10, b.items($11)}); }

optional_measures: %empty { $$ = nullptr; } | MEASURES measures { $$ = $2; }
measures:
  expr AS label { $$ = b.list<Targets>({$1, b.name($3), b.start_of(*$1)}); }
| measures ',' expr AS label { $$ = b.add($1, {$3, b.name($5), b.start_of(*$3)}); }

rows_per_match: %empty | ONE_ROW_PER_MATCH
skip: %empty { $$ = nullptr; } | AFTER_MATCH_SKIP skip_words { $$ = $2; }
skip_words:
  NAME NAME NAME { b.expect($1, "past"); b.expect($2, "last"); b.expect($3, "row"); $$ = b.list<Names>(b.word($1)); }
| TO NAME { $$ = b.make(Names{{"last"}, b.name($2)}); }
| TO NAME NAME { b.expect($2, "first last next"); $$ = b.make(Names{b.word($2), b.name($3)}); }

optional_within: %empty { $$ = nullptr; } | WITHIN frame_offset { $$ = $2; }
optional_definitions: %empty { $$ = nullptr; } | DEFINE definitions { $$ = $2; }
definitions:
  label AS expr { $$ = b.list<Targets>({$3, b.name($1), $1->location}); }
| definitions ',' label AS expr { $$ = b.add($1, {$5, b.name($3), $3->location}); }

pattern: pattern_sequence | pattern '|' pattern_sequence { $$ = b.pattern(Pattern::Kind::alternatives, $1, $3); }
pattern_sequence: pattern_factor | pattern_sequence pattern_factor { $$ = b.pattern(Pattern::Kind::sequence, $1, $2); }
pattern_factor: pattern_primary | pattern_repetition | pattern_repetition '?' { $$->is_reluctant = true; }

pattern_repetition:
  pattern_primary '*' { $$ = b.repeated($1, 0, {}); }
| pattern_primary '+' { $$ = b.repeated($1, 1, {}); }
| pattern_primary '?' { $$ = b.repeated($1, 0, 1); }
| pattern_primary '{' NUMBER '}' { $$ = b.repeated($1, b.whole_number($3), b.whole_number($3)); }
| pattern_primary '{' NUMBER ',' '}' { $$ = b.repeated($1, b.whole_number($3), {}); }
| pattern_primary '{' ',' NUMBER '}' { $$ = b.repeated($1, 0, b.whole_number($4)); }
| pattern_primary '{' NUMBER ',' NUMBER '}' { $$ = b.repeated($1, b.whole_number($3), b.whole_number($5)); }

pattern_primary:
  NAME { if ($1->word == "permute") throw SyntaxError{$1->location}; $$ = b.make(Pattern{.name = b.name($1)}); }
| '(' pattern ')' { $$ = $2; }

// ---- Expressions

expr:
  primary
| expr CAST_MARK simple_type { $$ = b.cast($2->location, $1, $3); }
| expr AT_TIME_ZONE expr { $$ = b.special($2, "timezone", {$3, $1}); }
| '+' expr %prec UNARY { $$ = b.symbol($1, {$2}); }
| '-' expr %prec UNARY { $$ = b.symbol($1, {$2}); }
| other_symbol expr %prec OTHER_SYMBOL { $$ = b.symbol($1, {$2}); }
| expr '+' expr { $$ = b.symbol($2, {$1, $3}); }
| expr '-' expr { $$ = b.symbol($2, {$1, $3}); }
| expr '*' expr { $$ = b.symbol($2, {$1, $3}); }
| expr '/' expr { $$ = b.symbol($2, {$1, $3}); }
| expr '%' expr { $$ = b.symbol($2, {$1, $3}); }
| expr '^' expr { $$ = b.symbol($2, {$1, $3}); }
| expr '<' expr { $$ = b.symbol($2, {$1, $3}); }
| expr '>' expr { $$ = b.symbol($2, {$1, $3}); }
| expr '=' expr { $$ = b.symbol($2, {$1, $3}); }
| expr COMPARISON expr { $$ = b.symbol($2, {$1, $3}); }
| expr other_symbol expr %prec OTHER_SYMBOL { $$ = b.symbol($2, {$1, $3}); }
| expr AND expr { $$ = b.logic(Kind::all_of, $2, $1, $3); }
| expr OR expr { $$ = b.logic(Kind::any_of, $2, $1, $3); }
| NOT expr { $$ = b.expr(Kind::negation, $1, {$2}); }
| NOT_BEFORE_TEST expr %prec NOT { $$ = b.expr(Kind::negation, $1, {$2}); }
| expr LIKE expr { $$ = b.expr(Kind::like, $2, {$1, $3}, $2->word); }
| expr LIKE expr ESCAPE expr %prec LIKE { $$ = b.expr(Kind::like, $2, {$1, $3, $5}, $2->word); }
| expr NOT_BEFORE_TEST LIKE expr { $$ = b.negated($2, b.expr(Kind::like, $2, {$1, $4}, $3->word)); }
| expr NOT_BEFORE_TEST LIKE expr ESCAPE expr %prec LIKE { $$ = b.negated($2, b.expr(Kind::like, $2, {$1, $4, $6}, $3->word)); }
| expr BETWEEN optional_symmetry low_expr AND expr %prec BETWEEN { $$ = b.expr(Kind::between, $2, {$1, $4, $6}, $3 ? $3->word : ""); }
| expr NOT_BEFORE_TEST BETWEEN optional_symmetry low_expr AND expr %prec BETWEEN
    { $$ = b.negated($2, b.expr(Kind::between, $2, {$1, $5, $7}, $4 ? $4->word : "")); }
| expr IN '(' exprs ')' { $4->insert($4->begin(), $1); $$ = b.expr(Kind::in_list, $2, b.items($4)); }
| expr NOT_BEFORE_TEST IN '(' exprs ')' { $5->insert($5->begin(), $1); $$ = b.negated($2, b.expr(Kind::in_list, $2, b.items($5))); }
| expr IN query_in_parentheses { $$ = b.with_query(Kind::in_query, $2, $3, {$1}); }
| expr NOT_BEFORE_TEST IN query_in_parentheses { $$ = b.negated($2, b.with_query(Kind::in_query, $2, $4, {$1})); }
| expr NULL_TEST { $$ = b.negated($2->word == "notnull" ? $2 : nullptr, b.expr(Kind::is, $2, {$1}, "null")); }
| expr IS optional_not NULL { $$ = b.negated($3, b.expr(Kind::is, $2, {$1}, "null")); }
| expr IS optional_not BOOLEAN { $$ = b.negated($3, b.expr(Kind::is, $2, {$1}, $4->word)); }
| expr IS optional_not NAME { b.expect($4, "unknown"); $$ = b.negated($3, b.expr(Kind::is, $2, {$1}, $4->word)); }
| expr IS optional_not JSON_TEST { $$ = b.negated($3, b.expr(Kind::is, $2, {$1}, $4->text)); }
| expr IS optional_not DISTINCT FROM expr %prec IS { $$ = b.negated($3 ? nullptr : $2, b.expr(Kind::not_distinct, $2, {$1, $6})); }

// An expression that an AND or IN ends: the lower bound of BETWEEN, and the arguments of POSITION.
low_expr:
  primary
| low_expr CAST_MARK simple_type { $$ = b.cast($2->location, $1, $3); }
| '+' low_expr %prec UNARY { $$ = b.symbol($1, {$2}); }
| '-' low_expr %prec UNARY { $$ = b.symbol($1, {$2}); }
| other_symbol low_expr %prec OTHER_SYMBOL { $$ = b.symbol($1, {$2}); }
| low_expr '+' low_expr { $$ = b.symbol($2, {$1, $3}); }
| low_expr '-' low_expr { $$ = b.symbol($2, {$1, $3}); }
| low_expr '*' low_expr { $$ = b.symbol($2, {$1, $3}); }
| low_expr '/' low_expr { $$ = b.symbol($2, {$1, $3}); }
| low_expr '%' low_expr { $$ = b.symbol($2, {$1, $3}); }
| low_expr '^' low_expr { $$ = b.symbol($2, {$1, $3}); }
| low_expr '<' low_expr { $$ = b.symbol($2, {$1, $3}); }
| low_expr '>' low_expr { $$ = b.symbol($2, {$1, $3}); }
| low_expr '=' low_expr { $$ = b.symbol($2, {$1, $3}); }
| low_expr COMPARISON low_expr { $$ = b.symbol($2, {$1, $3}); }
| low_expr other_symbol low_expr %prec OTHER_SYMBOL { $$ = b.symbol($2, {$1, $3}); }
| low_expr IS optional_not DISTINCT FROM low_expr %prec IS { $$ = b.negated($3 ? nullptr : $2, b.expr(Kind::not_distinct, $2, {$1, $6})); }

optional_not: %empty { $$ = nullptr; } | NOT
optional_symmetry: %empty { $$ = nullptr; } | SYMMETRY
other_symbol: OTHER_SYMBOL | OPERATOR '(' symbol ')' { $$ = $3; } | OPERATOR '(' NAME '.' symbol ')' { b.expect($3, "pg_catalog"); $$ = $5; }
symbol: OTHER_SYMBOL | COMPARISON | '+' | '-' | '*' | '/' | '%' | '^' | '<' | '>' | '='

exprs: expr { $$ = b.list<Exprs>($1); } | exprs ',' expr { $$ = b.add($1, $3); }
optional_expr: %empty { $$ = nullptr; } | expr

primary:
  literal
| postfix
| call
| dotted_name { $$ = b.reference(Kind::column, $1); }
| dotted_name '.' '*' { $$ = b.reference(Kind::star, $1); }
| query_in_parentheses %prec UNARY { const Token at{.location = b.start_of(*$1)}; $$ = b.with_query(Kind::subquery, &at, $1); }
| EXISTS query_in_parentheses { $$ = b.with_query(Kind::exists, $1, $2); }
| CASE optional_expr whens optional_else END { $$ = b.case_of($1, $2, $3, $4); }
| CAST '(' expr AS type ')' { $$ = b.cast($1->location, $3, $5); }
| function_path '(' arguments AS type ')' { $$ = b.try_cast(*$1, $3, $5); }
| EXTRACT '(' NAME FROM expr ')' { $$ = b.special($1, "extract", {b.literal(Kind::string, $3), $5}); }
| EXTRACT '(' STRING FROM expr ')' { $$ = b.special($1, "extract", {b.literal(Kind::string, $3), $5}); }
| POSITION '(' low_expr IN low_expr ')' { $$ = b.special($1, "position", {$5, $3}); }
| SUBSTRING '(' substring_arguments ')' { $$ = b.special($1, "substring", *$3); }
| SUBSTRING '(' exprs ')' { $$ = b.call({b.name($1)}, $3); }
| SUBSTRING '(' ')' { $$ = b.call({b.name($1)}, nullptr); }
| TRIM '(' trim_arguments ')' { $$ = b.special($1, "btrim", *$3); }
| TRIM '(' TRIM_SIDE trim_arguments ')'
    { $$ = b.special($1, $3->word == "both" ? "btrim" : $3->word == "leading" ? "ltrim" : "rtrim", *$4); }
| '(' expr ',' exprs ')' { $$ = nullptr; refuse($1->location, "rows cannot be built in a query; use separate columns"); }

postfix:
  '(' expr ')' { $$ = b.in_parentheses($2); }
| postfix '.' NAME { $$ = b.expr(Kind::field, $3, {$1}, $3->text); }
| postfix '[' expr ']' { $$ = b.expr(Kind::subscript, $2, {$1, $3}); }
| call '[' expr ']' { $$ = b.expr(Kind::subscript, $2, {$1, $3}); }
| dotted_name '[' expr ']' { $$ = b.expr(Kind::subscript, $2, {b.reference(Kind::column, $1), $3}); }

literal:
  NUMBER { $$ = b.literal(Kind::number, $1); }
| STRING { $$ = b.literal(Kind::string, $1); }
| BYTES { $$ = b.literal(Kind::bytes, $1); }
| BOOLEAN { $$ = b.literal(Kind::boolean, $1); }
| NULL { $$ = b.literal(Kind::null, $1); }
| function_path STRING { $$ = b.typed_literal($2, b.type(*$1)); }
| function_path ZONE_SUFFIX STRING { $$ = b.typed_literal($3, b.type(*$1)); }
| interval

interval:
  INTERVAL STRING { $$ = b.typed_literal($2, b.type({b.name($1)})); }
| INTERVAL STRING units { TypeName* type = b.type({b.name($1)}); type->units = *$3; $$ = b.typed_literal($2, type); }

whens:
  WHEN expr THEN expr { $$ = b.make(Exprs{$2, $4}); }
| whens WHEN expr THEN expr { $$ = b.add(b.add($1, $3), $5); }

optional_else: %empty { $$ = nullptr; } | ELSE expr { $$ = $2; }

substring_arguments:
  expr FROM expr { $$ = b.make(Exprs{$1, $3}); }
| expr FROM expr FOR expr { $$ = b.make(Exprs{$1, $3, $5}); }
| expr FOR expr FROM expr { $$ = b.make(Exprs{$1, $5, $3}); }
| expr FOR expr
    { const TypeName* whole = b.type({{"int8", $2->location}});
      $$ = b.make(Exprs{$1, b.expr(Kind::number, $2, {}, "1"), b.cast($2->location, $3, whole)}); }

trim_arguments: exprs | FROM exprs { $$ = $2; } | expr FROM exprs { $$ = b.add($3, $1); }

// ---- Calls

call:
  call_start optional_within_group optional_filter { $$ = b.finish_call($1, $2, $3, nullptr, nullptr); }
| call_start optional_within_group optional_filter over { $$ = b.finish_call($1, $2, $3, nullptr, $4); }
| call_start optional_within_group optional_filter NULLS_BEFORE_OVER over { $$ = b.finish_call($1, $2, $3, $4, $5); }

call_start:
  function_path '(' ')' { $$ = b.call(*$1, nullptr); }
| function_path '(' '*' ')' { $$ = b.call(*$1, nullptr, {.has_star = true}); }
| function_path '(' arguments optional_order ')' { $$ = b.call(*$1, $3, {.order = b.items($4)}); }
| function_path '(' ALL arguments optional_order ')' { $$ = b.call(*$1, $4, {.order = b.items($5)}); }
| function_path '(' DISTINCT arguments optional_order ')' { $$ = b.call(*$1, $4, {.is_distinct = true, .order = b.items($5)}); }
| function_path '(' arguments NULL_TREATMENT ')' { $$ = b.call(*$1, $3, {.ignores_nulls = $4->word == "ignore nulls"}); }
| function_path '(' arguments TO NAME ')'
    { b.only_in_flink($4, "write date_trunc('hour', ts), for example");
      $$ = b.call(*$1, b.add($3, b.expr(Kind::named, $4, {b.literal(Kind::string, $5)}, "to"))); }
| function_path '(' arguments json_clauses ')' { $3->insert($3->end(), $4->begin(), $4->end()); $$ = b.call(*$1, $3); }

arguments: argument { $$ = b.list<Exprs>($1); } | arguments ',' argument { $$ = b.add($1, $3); }

argument:
  expr
| table_argument
| function_name ARROW expr { $$ = b.expr(Kind::named, $1, {$3}, b.word($1).text); }
| function_name ARROW table_argument { $$ = b.expr(Kind::named, $1, {$3}, b.word($1).text); }

table_argument:
  TABLE dotted_name { b.only_in_flink($1, kNoTableWord); ($$ = b.expr(Kind::table_argument, $1))->names = {b.unqualified(*$2)}; }
| table_argument PARTITION_BY dotted_name { $$->operands = {b.reference(Kind::column, $3)}; }
| table_argument PARTITION_BY column_list
    { for (const Name& key : *$3) $$->operands.push_back(b.reference(Kind::column, b.list<Names>(key))); }

// The clauses of JSON_VALUE and its like become named arguments.
json_clauses: json_clause { $$ = b.list<Exprs>($1); } | json_clauses json_clause { $$ = b.add($1, $2); }

json_clause:
  RETURNING simple_type { b.only_in_flink($1, kNoJsonClause); $$ = b.expr(Kind::named, $1, {b.cast($1->location, b.literal(Kind::null, $1), $2)}, "returning"); }
| DEFAULT expr ON NAME { b.only_in_flink($1, kNoJsonClause); $$ = b.expr(Kind::named, $1, {$2}, "on " + $4->word); }
| json_behaviour ON NAME
    { b.only_in_flink($1, kNoJsonClause);
      const bool fails = $1->word == "error";
      const Kind kind = $1->word == "true" || $1->word == "false" ? Kind::boolean : Kind::null;
      $$ = b.expr(Kind::named, $1, {b.literal(kind, $1)}, (fails ? "error on " : "on ") + $3->word); }

json_behaviour: NULL | BOOLEAN | NAME { b.expect($1, "error unknown"); }

optional_within_group: %empty { $$ = nullptr; } | WITHIN_GROUP '(' ORDER_BY sort_items ')' { $$ = $4; }
optional_filter: %empty { $$ = nullptr; } | FILTER '(' WHERE expr ')' { $$ = $4; }

over:
  OVER window { $$ = $2; }
| OVER name { $$ = b.make(Window{.location = $2->location, .base = b.name($2)}); }

window:
  '(' window_clauses ')' { ($$ = $2)->location = $1->location; }
| '(' base_name window_clauses ')' { ($$ = $3)->location = $1->location; $$->base = b.name($2); }

window_clauses: optional_partition optional_order optional_frame { $$ = b.make(Window{.partition = b.items($1), .order = b.items($2), .frame = $3}); }

optional_partition: %empty { $$ = nullptr; } | PARTITION_BY exprs { $$ = $2; }
optional_order: %empty { $$ = nullptr; } | ORDER_BY sort_items { $$ = $2; }

sort_items:
  expr optional_direction optional_nulls_order { $$ = b.list<SortItems>(b.sort_item($1, $2, $3)); }
| sort_items ',' expr optional_direction optional_nulls_order { $$ = b.add($1, b.sort_item($3, $4, $5)); }

optional_direction: %empty { $$ = nullptr; } | DIRECTION
optional_nulls_order: %empty { $$ = nullptr; } | NULLS_ORDER

optional_frame:
  %empty { $$ = nullptr; }
| FRAME_UNIT frame_bound { $$ = b.make(Frame{b.word($1), *$2}); }
| FRAME_UNIT BETWEEN frame_bound AND frame_bound { $$ = b.make(Frame{b.word($1), *$3, *$5}); }

frame_bound: NAME NAME { $$ = b.bound($1, nullptr, $2); } | frame_offset NAME { $$ = b.bound(nullptr, $1, $2); }

frame_offset:
  NUMBER { $$ = b.literal(Kind::number, $1); }
| STRING { $$ = b.literal(Kind::string, $1); }
| STRING CAST_MARK simple_type { $$ = b.typed_literal($1, $3); }
| interval

// ---- Names

dotted_name: name { $$ = b.list<Names>(b.name($1)); } | dotted_name '.' NAME { $$ = b.add($1, b.name($3)); }
function_path: function_name { $$ = b.list<Names>(b.name($1)); } | dotted_name '.' NAME { $$ = b.add($1, b.name($3)); }

names: name { $$ = b.list<Names>(b.name($1)); } | names ',' name { $$ = b.add($1, b.name($3)); }
column_list: '(' names ')' { $$ = $2; }
optional_names: %empty { $$ = nullptr; } | column_list

base_name: NAME | unreserved | column_keyword | QUALIFY
alias_name: NAME | unreserved | column_keyword | FRAME_UNIT
name: alias_name | QUALIFY
function_name: NAME | unreserved | function_keyword | FRAME_UNIT | QUALIFY

unreserved: DEFINE | ESCAPE | FILTER | FUNCTION | MEASURES | OVER | PATTERN | VIEW | WITHIN
column_keyword: BETWEEN | EXISTS | EXTRACT | INTERVAL | OPERATOR | POSITION | SUBSTRING | TRIM
function_keyword: CROSS | INNER | IS | JOIN | LIKE | NULL_TEST | OUTER | OUTER_SIDE | RESERVED_FUNCTION

// What may name a column of the select list without AS.
bare_label:
  NAME | ALL | AND | BETWEEN | BOOLEAN | CASE | CAST | CONSTRAINT | CROSS | DEFAULT | DEFINE | DIRECTION
| DISTINCT | ELSE | END | ESCAPE | EXISTS | EXTRACT | FRAME_UNIT | FUNCTION | IN | INNER | INTERVAL | IS
| JOIN | LATERAL | LIKE | MEASURES | NOT | NULL | ONLY | OPERATOR | OR | OUTER | OUTER_SIDE | PATTERN
| POSITION | QUALIFY | RESERVED | RESERVED_FUNCTION | SELECT | SUBSTRING | SYMMETRY | TABLE | THEN | TRIM
| TRIM_SIDE | USING | VIEW | WHEN

label:
  bare_label | ARRAY | AS | CREATE | FILTER | FOR | FROM | HAVING | NULL_TEST | ON | OVER | RETURNING | TO
| UNION | WHERE | WINDOW | WITH | WITHIN
