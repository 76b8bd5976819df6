#include <sqlite3.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/spelling.hpp"
#include "bindings/cli/investigate/graph_writer.hpp"
#include "bindings/cli/investigate/stream_versions.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {
namespace {

using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

// The file is a draft until it is whole, so it needs no journal of its own.
constexpr const char* kSchema = R"(
  PRAGMA journal_mode = OFF;
  BEGIN;
  CREATE TABLE run (id TEXT);
  CREATE TABLE streams (name TEXT PRIMARY KEY, table_name TEXT NOT NULL);
  CREATE TABLE nodes (id TEXT NOT NULL, kind TEXT NOT NULL, stream TEXT NOT NULL, time TEXT);
  CREATE TABLE parents (child TEXT NOT NULL, parent TEXT NOT NULL);
  CREATE TABLE causes (result TEXT NOT NULL, input TEXT NOT NULL);
)";

// No stream's name has a colon.
constexpr const char* kIndexes = R"(
  CREATE UNIQUE INDEX "nodes:id" ON nodes (id);
  CREATE INDEX "parents:child" ON parents (child);
  CREATE INDEX "parents:parent" ON parents (parent);
  CREATE INDEX "causes:result" ON causes (result);
  CREATE INDEX "causes:input" ON causes (input);
  COMMIT;
)";

// SQLite ignores case in names, keeps some for itself, and ends a statement at a zero byte.
std::string unused_name(std::string_view wanted, std::set<std::string>& used) {
  const auto folded = [](std::string name) {
    std::ranges::transform(name, name.begin(), to_lower);
    return name;
  };
  std::string name(wanted);
  std::ranges::replace(name, '\0', '_');
  if (folded(name).starts_with("sqlite_")) name.insert(0, 1, '_');
  while (!used.insert(folded(name)).second) name += '_';
  return name;
}

std::string identifier(const std::string& name) {
  const std::unique_ptr<char, decltype(&sqlite3_free)> text(sqlite3_mprintf("\"%w\"", name.c_str()),
                                                            sqlite3_free);
  if (!text) throw std::bad_alloc();
  return text.get();
}

std::string_view affinity(headwater_type type) {
  if (type == HEADWATER_BOOLEAN || type == HEADWATER_BIGINT) return "INTEGER";
  return type == HEADWATER_DOUBLE ? "REAL" : type == HEADWATER_BYTEA ? "BLOB" : "TEXT";
}

class SqliteWriter final : public GraphWriter {
 public:
  SqliteWriter(const std::string& path, const std::string& run) {
    sqlite3* opened = nullptr;
    // SQLite would take a name that starts with "file:" for a URI.
    const int status = sqlite3_open((path.starts_with('/') ? path : "./" + path).c_str(), &opened);
    database_.reset(opened);
    check(status);
    execute(kSchema);
    insert(inserter("run", 1), {run});
    streams_ = inserter("streams", 2);
    nodes_ = inserter("nodes", 4);
    parents_ = inserter("parents", 2);
    causes_ = inserter("causes", 2);
  }

  void node(const Node& node) override {
    const headwater::Stream stream = node.row.stream();
    insert(nodes_, {node.id, node.kind, stream.name(),
                    node.row->time == HEADWATER_NO_TIME ? headwater::Value() : node.row.time()});
    store_cells(node);
  }

  void node_again(const Node& node) override { store_cells(node); }

  void edge(const std::string& child, const std::string& parent) override {
    insert(parents_, {child, parent});
  }

  void cause(const std::string& result, const std::string& input) override {
    insert(causes_, {result, input});
  }

  void finish() override { execute(kIndexes); }

 private:
  // It has the columns of all the streams of one name.
  struct StreamTable {
    std::string name;  // these are quoted
    std::vector<std::string> columns;
    std::set<std::string> used_names{"_id"};
    StreamVersions versions;
    std::vector<Statement> writers;  // by version
  };

  void check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_DONE) return;
    fail("cannot write the database: {}", sqlite3_errmsg(database_.get()));
  }

  void execute(const std::string& sql) {
    check(sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr));
  }

  Statement inserter(const std::string& table, std::size_t columns) {
    std::string sql = fmt::format("INSERT INTO {} VALUES (?", identifier(table));
    while (--columns > 0) sql += ",?";
    return prepare(sql + ')');
  }

  Statement prepare(const std::string& sql) {
    sqlite3_stmt* made = nullptr;
    check(sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &made, nullptr));
    return {made, sqlite3_finalize};
  }

  void store_cells(const Node& node) {
    const headwater::Stream stream = node.row.stream();
    StreamTable& table = tables_[std::string(stream.name())];
    const StreamVersions::Version& version = table.versions.add(stream);
    if (version.number == table.writers.size()) {
      define_columns(table, stream.name());
      table.writers.push_back(writer_of(table, version));
    }
    insert(table.writers[version.number], {node.id}, {node.row->values, stream->column_count});
  }

  // Creates the table, or adds the columns that it lacks.
  void define_columns(StreamTable& table, std::string_view stream) {
    std::string creation;
    for (const headwater_field& column :
         std::span(table.versions.columns()).subspan(table.columns.size())) {
      const std::string& name = table.columns.emplace_back(
          identifier(unused_name(headwater::view(column.name), table.used_names)));
      if (table.name.empty()) {
        creation += fmt::format(", {} {}", name, affinity(column.type));
      } else {
        execute(fmt::format("ALTER TABLE {} ADD {} {}", table.name, name, affinity(column.type)));
      }
    }
    if (!table.name.empty()) return;
    const std::string name = unused_name(stream, table_names_);
    table.name = identifier(name);
    execute(fmt::format("CREATE TABLE {} (_id TEXT PRIMARY KEY{})", table.name, creation));
    insert(streams_, {stream, name});
  }

  // An input that comes again fills in the columns that its row lacked.
  Statement writer_of(const StreamTable& table, const StreamVersions::Version& version) {
    std::string names = "_id";
    std::string values = "?";
    std::string updates;
    for (const std::size_t place : version.places) {
      names += ", " + table.columns[place];
      values += ", ?";
      updates += fmt::format("{0}{1} = excluded.{1}", updates.empty() ? "UPDATE SET " : ", ",
                             table.columns[place]);
    }
    return prepare(fmt::format("INSERT INTO {} AS known ({}) VALUES ({}) ON CONFLICT (_id) DO {}",
                               table.name, names, values, updates.empty() ? "NOTHING" : updates));
  }

  void insert(const Statement& statement, std::initializer_list<headwater::Value> first,
              std::span<const headwater_value> rest = {}) {
    int place = 0;
    for (const headwater::Value& value : first) check(bind(statement.get(), ++place, *value));
    for (const headwater_value& value : rest) check(bind(statement.get(), ++place, value));
    check(sqlite3_step(statement.get()));
    sqlite3_reset(statement.get());
  }

  // NaN is written as text, since SQLite would turn it into NULL.
  static int bind(sqlite3_stmt* statement, int place, const headwater_value& value) {
    if (value.type == HEADWATER_NULL) return sqlite3_bind_null(statement, place);
    if (affinity(value.type) == "INTEGER")
      return sqlite3_bind_int64(statement, place, value.integer);
    if (value.type == HEADWATER_DOUBLE && !std::isnan(value.real)) {
      return sqlite3_bind_double(statement, place, value.real);
    }
    if (value.type == HEADWATER_BYTEA) {
      return sqlite3_bind_blob64(statement, place, value.text.size == 0 ? "" : value.text.data,
                                 value.text.size, SQLITE_STATIC);
    }
    std::string text;
    append_plain(text, value);
    return sqlite3_bind_text64(statement, place, text.data(), text.size(), SQLITE_TRANSIENT,
                               SQLITE_UTF8);
  }

  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, sqlite3_close};
  Statement streams_{nullptr, sqlite3_finalize};
  Statement nodes_{nullptr, sqlite3_finalize};
  Statement parents_{nullptr, sqlite3_finalize};
  Statement causes_{nullptr, sqlite3_finalize};
  std::map<std::string, StreamTable> tables_;
  std::set<std::string> table_names_{"run", "streams", "nodes", "parents", "causes"};
};

}  // namespace

std::unique_ptr<GraphWriter> sqlite_writer(const std::string& path, const std::string& run) {
  return std::make_unique<SqliteWriter>(path, run);
}

}  // namespace hw::cli
