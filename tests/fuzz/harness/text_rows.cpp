#include "tests/fuzz/harness/text_rows.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <optional>
#include <stdexcept>

#include "bindings/connectors/file/file_input.hpp"
#include "tests/fuzz/harness/show.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace hw::fuzz {
namespace {

using namespace connectors;

Table table_of(unsigned choice) {
  Table table{.name = "t",
              .columns = {{"ts", HEADWATER_TIMESTAMP, "ts"},
                          {"n", HEADWATER_BIGINT, "n"},
                          {"x", HEADWATER_DOUBLE, "x"},
                          {"s", HEADWATER_TEXT, "s"}},
              .time_column = choice % 8 == 7 ? -1 : 0};
  if (choice % 2 == 1) {
    table.columns.push_back({"b", HEADWATER_BOOLEAN, "device.on"});
    table.columns.push_back({"raw", HEADWATER_BYTEA, "tags.1"});
    table.null_text = "-";
  }
  TimeOptions& times = table.columns[0].times;
  if (choice % 8 == 2) times.time_format = "%d.%m.%Y %H:%M:%S";
  if (choice % 8 == 2 || choice % 8 == 3) times.time_zone = "Europe/Berlin";
  if (choice / 32 == 1) times.repeated_hour = "by order";
  if (choice / 32 == 2) times.time_year = "2023";
  times.time_unit = std::array{"s", "ms", "us", "ns"}[choice / 8 % 4];
  return table;
}

FileOptions take_options(std::string_view& input, const char* format) {
  FileOptions options{format};
  options.delimiter = std::array{'\0', ',', ';', '\t', ' ', '|'}[take_byte(input) % 6];
  options.decimal = std::array{'\0', '.', ','}[take_byte(input) % 3];
  options.header_line = std::array{0UL, FileOptions::kNoHeader, 2UL}[take_byte(input) % 3];
  const unsigned encoding = take_byte(input);
  options.encoding = encoding == 1 ? "latin1" : encoding == 2 ? "utf-16le" : "";
  if (encoding == 3 || encoding == 5) options.quoting.quote.reset();
  if (encoding == 4 || encoding == 5) options.quoting.escape = '\\';
  return options;
}

struct Outcome {
  Strings rows;
  std::vector<Bookmark> bookmarks;
  bool has_failed = false;
};

void note_rows(const Table& table, const RowBatch& batch, Strings& rows) {
  for (std::size_t row = 0; row < batch.size(); ++row) {
    rows.push_back(fmt::format("{}@{}", batch.origin(row).number, batch.origin(row).line));
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      rows.back().append(1, '|').append(show(batch.value(row, column)));
    }
  }
  if (const auto& bad = batch.malformed()) {
    rows.push_back(fmt::format("{}@{} bad {}: {}: {}", bad->number, bad->line,
                               bad->problem.position, bad->problem.message, bad->raw));
  }
}

struct Reader {
  Table table;
  FileOptions options;

  // Calls `supply` whenever it would have to wait.
  Outcome read(int descriptor, std::size_t batch_rows, const std::optional<Bookmark>& from = {},
               const std::function<void()>& supply = {}) const {
    Outcome outcome;
    try {
      const auto input = open_file(fmt::format("/dev/fd/{}", descriptor), table, options);
      RowBatch batch(table, batch_rows);
      if (from) input->resume(*from, batch);
      for (auto state = Input::State::busy; state != Input::State::ended; batch.clear()) {
        state = input->read(batch);
        if (state == Input::State::waiting) supply();
        note_rows(table, batch, outcome.rows);
        if (!batch.empty()) outcome.bookmarks.push_back(input->bookmark(batch));
      }
    } catch (const std::runtime_error&) {
      outcome.has_failed = true;
    }
    return outcome;
  }

  Outcome read_in_pieces(std::string_view text, std::size_t piece, std::size_t batch_rows) const {
    int ends[2];
    require(::pipe(ends) == 0, "there is a pipe");
    Outcome outcome = read(ends[0], batch_rows, {}, [&] {
      text.remove_prefix(::write(ends[1], text.data(), std::min(piece, text.size())));
      if (text.empty()) ::close(std::exchange(ends[1], -1));
    });
    for (const int end : ends) ::close(end);
    return outcome;
  }
};

}  // namespace

void read_every_way(std::string_view input, const char* format) {
  const Reader reader{table_of(take_byte(input)), take_options(input, format)};
  const std::size_t piece = 1 + take_byte(input);
  const std::size_t batch_rows = 1 + take_byte(input);

  const int file = ::memfd_create("rows", 0);
  require(::write(file, input.data(), input.size()) == std::ssize(input), "there is a file");
  const Outcome whole = reader.read(file, 256);
  // A pipe may also fail because it does not wait for a better header.
  const Outcome pieces = reader.read_in_pieces(input, piece, batch_rows);
  if (!pieces.has_failed) {
    require(!whole.has_failed, "a file is read if a pipe is");
    require_same(whole.rows, pieces.rows, "rows do not depend on where a pipe breaks");
  }
  if (!pieces.has_failed && !pieces.bookmarks.empty()) {
    const Bookmark& middle = pieces.bookmarks[pieces.bookmarks.size() / 2];
    require_same({whole.rows.begin() + static_cast<std::ptrdiff_t>(middle.rows), whole.rows.end()},
                 reader.read(file, batch_rows, middle).rows, "a bookmark leads to the other rows");
  }
  ::close(file);
}

}  // namespace hw::fuzz
