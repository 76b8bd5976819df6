#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

// Draws a random query and its input, and works out what it means in the slow and obvious way:
// every row carries the ids of all its inputs, and every view sees its whole input at once.
namespace headwater::test {

using Micros = std::int64_t;
using Cell = std::optional<std::int64_t>;

inline constexpr Micros kSecond = 1'000'000;
inline constexpr Micros kNever = INT64_MAX;

// Every stream has the columns (ts, k, v).
struct ModelRow {
  Micros ts;
  Cell k;
  Cell v;
  Micros time;
  std::set<std::string> inputs;
};

// A row that a view has let go, as why-not calls it.
struct LostRow {
  std::string finding;
  ModelRow row;
};

struct ModelStream {
  std::string name;
  std::vector<ModelRow> rows;
  Micros lag = 0;             // a bound on time - ts
  bool has_one_order = true;  // so that lag() over it has one answer
  bool is_output = false;
  Cell offset{};  // time - ts, if that is the same for all rows
  std::vector<std::string> sources{};
  bool passes_key = true;  // whether its k is that of its sources' rows
  std::vector<LostRow> lost{};
};

struct ModelTable {
  std::string name;
  std::vector<ModelRow> offered;
  std::vector<Micros> watermarks;  // after each row
};

// An input may expire once a watermark reaches `earliest`, and must have before one of `latest`.
struct Lifetime {
  Micros earliest = INT64_MIN;
  Micros latest = INT64_MIN;
};

class Model {
 public:
  explicit Model(std::uint64_t seed);

  std::int64_t draw(std::int64_t least, std::int64_t most);

  bool has_text_keys;
  std::string sql;
  std::string batch_sql;  // the same tables and views for SQLite and DuckDB, with the accepted rows
  ModelTable lookup{"names"};
  std::vector<ModelTable> tables;
  std::vector<ModelStream> streams;
  std::set<std::string> late;
  std::map<std::string, Lifetime> lifetimes;

 private:
  struct View {
    std::string sql;
    std::string batch_sql;
    ModelStream stream;
    Cell ttl{};  // its state_ttl
  };
  struct Summary;

  Cell draw_cell(std::int64_t least, std::int64_t most);
  void add_table(const std::string& name);
  void add_lookup();
  void add_view();
  void hold(const ModelRow& row, Micros earliest, Micros latest);

  // An operator keeps the row until the watermark of its time column reaches `until`.
  void hold_until(const ModelRow& row, Micros until, const ModelStream& source);
  Cell draw_ttl();
  View draw_view(const ModelStream& a, const ModelStream& b);

  // ---- model_joins.cpp
  View join(const ModelStream& left, const ModelStream& right);
  View exists(const ModelStream& left, const ModelStream& right);
  View join_as_of(const ModelStream& left, const ModelStream& right);
  View look_up(const ModelStream& source);

  // ---- model_over.cpp
  View lag(const ModelStream& source);
  View frame(const ModelStream& source);
  View rank_by_time(const ModelStream& source);
  View rank_in_window(const ModelStream& source);

  // ---- model_patterns.cpp
  View match(const ModelStream& source);

  // ---- model.cpp
  View filter(const ModelStream& source);
  View unite(const ModelStream& first, const ModelStream& second);
  View unnest(const ModelStream& source);
  View hop(const ModelStream& source);
  View cumulate(const ModelStream& source);
  View session(const ModelStream& source);
  View regroup(const ModelStream& source);
  Summary draw_summary();
  void close(const std::vector<ModelRow>& group, Micros start, Micros end, const Summary& summary,
             ModelStream& into);

  std::mt19937_64 random_;
};

}  // namespace headwater::test
