// The readers against libcsv, cctz and each other, on random text. It is the same on every run;
// --gtest_shuffle with --gtest_repeat tries other text.

#include <csv.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <random>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/spelling.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/csv/csv_scan.hpp"
#include "bindings/connectors/csv/csv_splitter.hpp"
#include "bindings/connectors/file/file_input.hpp"
#include "bindings/connectors/file/reader_threads.hpp"
#include "bindings/connectors/rows/number_parser.hpp"
#include "bindings/connectors/sort/sorter.hpp"
#include "bindings/connectors/time/time_parser.hpp"
#include "runtime/base/time_spellings.hpp"

namespace hw::cli {
namespace {

using Lines = std::vector<std::string>;

class Random : public testing::Test {
 protected:
  std::int64_t below(std::int64_t end) { return static_cast<std::int64_t>(random_() % end); }
  bool one_in(int count) { return below(count) == 0; }
  std::string one_of(const Lines& choices) { return choices[below(std::ssize(choices))]; }
  std::string several_of(const Lines& choices, int most) {
    std::string text;
    for (auto count = below(most + 1); count > 0; --count) text += one_of(choices);
    return text;
  }
  std::string digits(int most) { return std::to_string(random_()).substr(0, 1 + below(most)); }

 private:
  std::mt19937_64 random_{static_cast<std::uint64_t>(
      GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1)};
};

std::vector<Lines> split_by_libcsv(const std::string& text) {
  std::vector<Lines> records(1);
  const auto on_cell = [](void* cell, std::size_t size, void* into) {
    static_cast<std::vector<Lines>*>(into)->back().emplace_back(static_cast<char*>(cell), size);
  };
  const auto on_record = [](int, void* into) {
    static_cast<std::vector<Lines>*>(into)->emplace_back();
  };
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_APPEND_NULL);
  csv_set_space_func(&parser, [](unsigned char) { return 0; });
  EXPECT_EQ(csv_parse(&parser, text.data(), text.size(), on_cell, on_record, &records),
            text.size());
  csv_free(&parser);
  records.pop_back();
  return records;
}

TEST_F(Random, SplitterAgreesWithLibcsv) {
  std::string text;
  for (int record = 0; record < 5000; ++record) {
    for (auto cells = 2 + below(4); cells > 0; --cells) {
      text += one_in(2) ? several_of({"a", " ", "é", ";", "1"}, 4)
                        : '"' + several_of({"a", ",", "\"\"", "\n", "\r\n", "\r", " "}, 5) + '"';
      text += cells > 1 ? "," : one_of({"\n", "\r\n", "\r"});
    }
  }
  CsvSplitter splitter({','});
  std::string_view rest = text;
  for (const Lines& expected : split_by_libcsv(text)) {
    ASSERT_EQ(splitter.split(rest), CsvSplitter::Outcome::record);
    ASSERT_EQ(Lines(splitter.cells().begin(), splitter.cells().end()), expected);
    rest.remove_prefix(splitter.bytes());
  }
  EXPECT_EQ(rest, "");
}

TEST_F(Random, VectorScansAgreeWithPortableOnes) {
  std::size_t converted = 0;
  for (int trial = 0; trial < 500; ++trial) {
    std::string text;
    for (auto cells = below(60); cells > 0; --cells) {
      text += one_in(30) ? several_of({"/", ":", "\"", "é", "7", "-", "\xB9"}, 3) : digits(17);
      text += one_of({",", ",", "\n", "\r"});
    }
    const std::string padded = std::string(64, ',') + text + std::string(64, '"');
    const std::string_view inner = std::string_view(padded).substr(64, text.size());
    std::vector<std::int32_t> places(text.size() + 65, -1), fast_places = places;
    const Separators found = CsvScan::portable().find_separators(inner, ',', '"', &places[1]);
    const Separators fast = CsvScan::fastest().find_separators(inner, ',', '"', &fast_places[1]);
    ASSERT_EQ(std::tie(found.count, found.line_ends, found.has_quotes, found.is_ascii),
              std::tie(fast.count, fast.line_ends, fast.has_quotes, fast.is_ascii));
    ASSERT_TRUE(std::equal(&places[1], &places[found.count + 1], &fast_places[1]));

    const std::size_t stride = 1 + below(3);
    const CellPlaces cells{&padded[64], places.data(), stride};
    for (const CsvScan& scan : {CsvScan::portable(), CsvScan::fastest()}) {
      std::vector<std::int64_t> values(found.count);
      const auto [stop, has_empty] =
          scan.read_digits(cells, 0, found.count / stride, values.data());
      for (std::size_t row = 0; row < stop; ++row, ++converted) {
        ASSERT_TRUE(std::all_of(cells[row].begin(), cells[row].end(), is_digit));
        ASSERT_EQ(values[row], std::stoll('0' + std::string(cells[row])));
        ASSERT_TRUE(has_empty || !cells[row].empty());
      }
    }
  }
  EXPECT_GT(converted, 2000U);
}

Table table() {
  return {.name = "t",
          .columns = {{"ts", HEADWATER_TIMESTAMP, "ts"},
                      {"n", HEADWATER_BIGINT, "n"},
                      {"x", HEADWATER_DOUBLE, "x"},
                      {"s", HEADWATER_TEXT, "s"}},
          .time_column = 0};
}

void describe_rows(const RowBatch& batch, Lines& rows) {
  for (std::size_t row = 0; row < batch.size(); ++row) {
    rows.push_back(fmt::format("{}@{}", batch.origin(row).number, batch.origin(row).line));
    for (std::size_t column = 0; column < table().columns.size(); ++column) {
      const headwater_value value = batch.value(row, column);
      append_plain(rows.back() += value.type == HEADWATER_NULL ? "|null" : "|", value);
    }
  }
  if (const auto& bad = batch.malformed()) {
    rows.push_back(
        fmt::format("{}@{} bad {}: {}", bad->number, bad->line, bad->problem.position, bad->raw));
  }
}

// Sends the text down a pipe in pieces, and describes each row that comes out.
Lines read_in_pieces(std::string_view text, std::size_t piece, std::size_t batch_rows) {
  int ends[2];
  EXPECT_EQ(::pipe(ends), 0);
  const auto input = open_file(fmt::format("/dev/fd/{}", ends[0]), table(), {});
  ::close(ends[0]);
  RowBatch batch(table(), batch_rows);
  Lines rows;
  for (auto state = Input::State::busy; state != Input::State::ended; batch.clear()) {
    state = input->read(batch);
    if (state == Input::State::waiting) {
      text.remove_prefix(::write(ends[1], text.data(), std::min(piece, text.size())));
      if (text.empty()) ::close(ends[1]);
    }
    describe_rows(batch, rows);
  }
  return rows;
}

TEST_F(Random, BlocksReadAsSingleRowsDo) {
  for (int trial = 0; trial < 30; ++trial) {
    const std::string line_end = one_of({"\n", "\r\n"});
    const int oddity = 3 + static_cast<int>(below(300));
    const bool iso = one_in(2);
    const auto cell = [&](const std::string& usual) {
      if (!one_in(oddity)) return usual;
      return one_of({"", "NA", "-5", " 7 ", "\"8\"", "\"\"", "x\"y", "\"a,b\"", "\"a\nb\"", "\"",
                     "\"a\"\"b\"", "é", "\xE9", "1,2", "\r", "\n", "9999999999999999", "1.5"});
    };
    std::string text = "n,other,ts,x,s" + line_end;
    for (int row = 0; row < 400; ++row) {
      const std::int64_t time = 1'700'000'000 + row / 3;
      text += cell(digits(18)) + ',' + cell("") + ',';
      text += cell(iso ? format_time(time * 1'000'000) : std::to_string(time)) + ',';
      text += cell(digits(4) + ".25") + ',' + cell(digits(3));
      text += one_in(oddity) ? one_of({"\n", "\r\n", "\n\n", ",\n", "\n,,,,\n", "\n1,2\n3,4,5\n"})
                             : line_end;
    }
    // A space after each comma of the header turns blocks off, and no cell above minds it.
    std::string padded = "n, other, ts, x, s" + text.substr(text.find(line_end));
    std::replace(padded.begin() + 18, padded.end(), ' ', '\t');
    std::replace(text.begin(), text.end(), ' ', '\t');
    const Lines expected = read_in_pieces(padded, 60'000, 4096);
    ASSERT_GT(expected.size(), 100U);
    ASSERT_EQ(read_in_pieces(text, 60'000, 4096), expected);
    ASSERT_EQ(read_in_pieces(text, 1 + below(200), 1 + below(50)), expected);
  }
}

TEST(Csv, NumbersRowsAndLinesWhereverThePipeBreaks) {
  const std::string text =
      "\xEF\xBB\xBFts,n,x,s\r\n1,2,3,\"a\r\nb\"\r\n\r\n2,oops,,\r\n3,,NA,\"open\r\n4,5,6,NA";
  const Lines expected{"1@2|1970-01-01T00:00:01Z|2|3.0|a\r\nb", "2@5 bad 2: 2,oops,,",
                       "3@6 bad 4: 3,,NA,\"open", "4@7|1970-01-01T00:00:04Z|5|6.0|NA"};
  for (std::size_t piece = 1; piece <= text.size(); ++piece) {
    ASSERT_EQ(read_in_pieces(text, piece, 10), expected) << piece;
  }
}

TEST(Json, NumbersRowsAndLinesWhereverThePipeBreaks) {
  const std::string text =
      "\xEF\xBB\xBF[{\"ts\":1,\"s\":\"]}\\\"\"},{\"ts\":2}, 7,\r\n {\r\n  \"ts\": 3\r\n }]\r\n"
      "{\"ts\":4,\"n\":\n{\"ts\":5}{\"ts\":6}\n{\"ts\":7} x\n[\n{\"ts\":8}\n";
  const auto row = [](const char* place, int second, const char* cell = "null") {
    return fmt::format("{}|1970-01-01T00:00:0{}Z|null|null|{}", place, second, cell);
  };
  const Lines expected{row("1@1", 1, "]}\""),
                       row("2@1", 2),
                       "3@1 bad 0: 7",
                       row("4@2", 3),
                       "5@5 bad 0: {\"ts\":4,\"n\":",
                       row("6@6", 5),
                       row("7@6", 6),
                       "8@7 bad 0: {\"ts\":7} x",
                       row("9@9", 8),
                       "10@9 bad 0: "};
  for (std::size_t piece = 1; piece <= text.size(); ++piece) {
    ASSERT_EQ(read_in_pieces(text, piece, 10), expected) << piece;
  }
}

TEST_F(Random, JsonShapesReadAsTheParserDoes) {
  const Lines odd{"null",
                  "true",
                  "\"\"",
                  "\"NA\"",
                  "\" 7 \"",
                  "\"é\"",
                  "\"\xE9\"",
                  "\"\\n\"",
                  "\"\t\"",
                  "-0",
                  "-0.0",
                  "01",
                  "1.",
                  "1e3",
                  "1.50",
                  "1e999",
                  "NaN",
                  "-NaN",
                  "-5",
                  "[1]",
                  "{}",
                  "nul",
                  "nulll",
                  "1 ",
                  "Infinity",
                  "\"a\"b",
                  "-",
                  "9223372036854775807",
                  "9223372036854775808"};
  // A row with an escape in it has no shape.
  std::string plain, escaped;
  for (int row = 0; row < 5000; ++row) {
    const auto value = [&](const std::string& usual) { return one_in(8) ? one_of(odd) : usual; };
    std::string rest = "\", \"ts\": " + value(digits(9)) + ", \"unused\": [" + value("0") + "]";
    rest += one_in(9) ? "" : ",\"n\":" + value(digits(18));
    rest += ",\"X\":" + value(digits(4) + ".25") + ",\"s\":" + value('"' + digits(9) + '"') + "}\n";
    plain += "{\"a rather long key, too\":\"/" + rest;
    escaped += "{\"a rather long key, too\":\"\\/" + rest;
  }
  Lines expected = read_in_pieces(escaped, 60'000, 4096);
  for (std::string& row : expected) {
    if (const auto at = row.find("\\/"); at != std::string::npos) row.erase(at, 1);
  }
  ASSERT_EQ(expected.size(), 5000U);
  EXPECT_EQ(read_in_pieces(plain, 60'000, 4096), expected);
}

// Describes each batch of a regular file, with the bookmark after it.
Lines read_batches(std::string_view text, std::size_t threads) {
  const int file = ::memfd_create("rows", 0);
  EXPECT_EQ(::write(file, text.data(), text.size()), std::ssize(text));
  const auto input = open_file(fmt::format("/dev/fd/{}", file), table(), {},
                               threads > 1 ? std::make_shared<ReaderThreads>(threads, 1) : nullptr);
  ::close(file);
  Lines lines;
  for (RowBatch batch(table(), 128); input->read(batch) != Input::State::ended; batch.clear()) {
    describe_rows(batch, lines);
    const Bookmark at = input->bookmark(batch);
    lines.push_back(fmt::format("{} {} {} {} {}", at.rows, at.offset, at.line, at.parser.context,
                                at.parser.learnt));
  }
  return lines;
}

TEST_F(Random, ThreadsGiveTheSameBatchesAndBookmarks) {
  const Lines odd_csv{"\n", "1,2\n", "1,2,3,\"a\n1,2,3,b\"\n", "1,2,3,\"open\n", "1,,,é\r\n"};
  const Lines odd_json{"\n",  "{\"ts\":\n", "{\n\"ts\": 1\n}\n",           "{\"ts\":1,\"N\":2}\n",
                       "[\n", "]\n",        "{\"ts\":1,\"N\":2,\"n\":3}\n"};
  for (const int oddity : {20, 300, 3000}) {
    std::string csv = "ts,n,x,s\n", json;
    for (int row = 0; row < 8000; ++row) {
      csv += fmt::format("{},{},{}.5,{}\n", row, one_in(9) ? "" : digits(9), row, digits(19));
      json += fmt::format("{{\"ts\":{},\"{}\":{}}}\n", row, one_of({"n", "N", "s"}), digits(9));
      if (one_in(oddity)) csv += one_of(odd_csv);
      if (one_in(oddity)) json += one_of(odd_json);
    }
    for (const std::string& text : {csv, json}) {
      const Lines expected = read_batches(text, 1);
      ASSERT_GT(expected.size(), 4000U);
      ASSERT_EQ(read_batches(text, 2), expected);
      ASSERT_EQ(read_batches(text, 5), expected);
    }
  }
}

TEST(Batches, SharedCellsStayAsTheyAreAndThenComeBack) {
  RowBatch batch(table(), 1024);
  const auto fill = [&](std::int64_t value, std::size_t rows) {
    batch.clear();
    for (std::size_t row = 0; row < rows; ++row) {
      batch.column(1).set_integer(row, value);
      batch.column(3).set_text(row, "text");
    }
    batch.keep(rows, batch.next_number(), 1);
    return batch.column(1).integers();
  };
  const std::int64_t* const first = fill(1, 1024);
  std::shared_ptr<const void> owner = batch.share_cells();
  EXPECT_NE(fill(2, 500), first);
  EXPECT_EQ(batch.share_cells(), nullptr);
  EXPECT_EQ(first[0], 1);
  fill(3, 1024);
  const std::shared_ptr<const void> second_owner = batch.share_cells();
  owner.reset();
  EXPECT_EQ(fill(4, 1024), first);
}

TEST_F(Random, CastsTakeAllThatCctzTakes) {
  int taken = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    const auto part = [&](int end) {
      return (one_in(2) ? "" : "0") + std::to_string(below(one_in(2) ? 10 : end));
    };
    std::string text = "2024-" + part(13) + '-' + part(32);
    if (!one_in(5)) {
      text += one_of({" ", "  ", "\t"}) + part(25) + ':' + part(61);
      text += one_in(2) ? "" : ':' + part(61) + one_of({"", ".5", ".1234567"});
      text += one_of({"", " "}) + one_of({"", "Z", "z", "+01", "-0130", "+01:30", "+01:30:15"});
    }
    for (const char* format : {"%Y-%m-%d %H:%M:%E*S %Ez", "%Y-%m-%d %H:%M:%E*S",
                               "%Y-%m-%d %H:%M %Ez", "%Y-%m-%d %H:%M", "%Y-%m-%d"}) {
      std::chrono::sys_time<std::chrono::microseconds> time;
      if (!cctz::parse(format, text, cctz::utc_time_zone(), &time)) continue;
      const auto fields = scan_time(text, TimeDigits::any);
      ASSERT_EQ(fields ? fields->instant() : std::nullopt, time.time_since_epoch().count()) << text;
      ++taken;
      break;
    }
  }
  EXPECT_GT(taken, 3000);
}

TEST_F(Random, PatternsReadWhatStrftimeWrites) {
  for (const char* format : {"%Y-%jT%T", "%G-W%V-%u %R:%S", "%Y %U %a %r", "%Y %W %w %l:%M:%S %P",
                             "%c", "%C%y%m%d%H%M%S", "%A, %e %B %Y %k:%M:%S %z", "%D %X", "%s",
                             "%F %T %Z (%j, %a)", "%-d.%-m.%Y %_H:%M:%OS"}) {
    TimeParser parser({.time_format = format});
    for (int trial = 0; trial < 2000; ++trial) {
      const std::time_t seconds = below(3'000'000'000);
      std::tm civil{};
      std::array<char, 100> text{};
      std::strftime(text.data(), text.size(), format, ::gmtime_r(&seconds, &civil));
      // strftime's %s counts from the host's own zone.
      const std::string cell = format[1] == 's' ? std::to_string(seconds) : text.data();
      ASSERT_EQ(parser.parse(cell), seconds * 1'000'000) << cell << " as " << format;
    }
  }
}

TEST_F(Random, TimesAgreeWithCctz) {
  for (const char* name : {"UTC", "Europe/Berlin", "Australia/Lord_Howe", "America/St_Johns"}) {
    cctz::time_zone zone;
    ASSERT_TRUE(cctz::load_time_zone(name, &zone));
    TimeParser parser({.time_zone = name});
    for (int trial = 0; trial < 5000; ++trial) {
      const std::string offset =
          one_in(2) ? "" : one_of({"Z", "+01:00", "-0330", "+14", "-00:01", "+24:00", "+01:60"});
      const std::string text = fmt::format(
          "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}{}", one_in(2) ? 2 + below(9997) : 2026, below(14),
          below(33), below(25), below(61), below(62), one_in(2) ? "" : '.' + digits(9), offset);
      std::chrono::sys_time<std::chrono::microseconds> time;
      const bool valid = cctz::parse(
          offset.empty() ? "%Y-%m-%dT%H:%M:%E*S" : "%Y-%m-%dT%H:%M:%E*S%Ez", text, zone, &time);
      const auto parsed = parser.parse(text);
      // strptime's 61st second is not ISO 8601.
      ASSERT_EQ(parsed.has_value(), valid && text.substr(17, 2) != "61") << text;
      if (!parsed) continue;
      ASSERT_EQ(*parsed, time.time_since_epoch().count()) << text << " in " << name;
      ASSERT_EQ(parser.parse(format_time(*parsed)), parsed);
    }
  }
}

TEST(Times, ClockChangesUseTheOffsetBeforeThem) {
  for (const char* format : {"", "%Y-%m-%d %H:%M"}) {
    TimeParser berlin({.time_format = format, .time_zone = "Europe/Berlin"});
    EXPECT_EQ(format_time(*berlin.parse("2026-03-29 02:30")), "2026-03-29T01:30:00Z");
    EXPECT_EQ(format_time(*berlin.parse("2026-10-25 02:30")), "2026-10-25T00:30:00Z");
  }
}

TEST(Times, NumbersAreExactInEveryUnit) {
  const auto parse = [](const char* unit, const char* text) {
    return TimeParser({.time_unit = unit}).parse(text);
  };
  EXPECT_EQ(parse("s", "1704067200.000001"), 1'704'067'200'000'001);
  EXPECT_EQ(parse("s", "-0.5"), -500'000);
  EXPECT_EQ(parse("ms", "1500.25"), 1'500'250);
  EXPECT_EQ(parse("us", "-7"), -7);
  EXPECT_EQ(parse("ns", "1704067200123456789"), 1'704'067'200'123'456);
  EXPECT_EQ(parse("ns", "-1"), -1);
  for (const char* text : {"1704067200000", "-99999999999999999999999", "1e9", "", "-", "1.2.3"}) {
    EXPECT_EQ(parse("s", text), std::nullopt) << text;
  }
}

TEST(Numbers, TakeOnlyWhatHasOneMeaning) {
  NumberParser plain;
  for (const char* text : {"12000", "+12000", "12000.0", "12e3", "12 000", "12'000", "12,000.00"}) {
    EXPECT_EQ(plain.integer(text), 12000) << text;
  }
  for (const char* text :
       {"12,000", "12.000", "1.5", "1 2", "1.2e4", "9223372036854775808", "+-1"}) {
    EXPECT_EQ(plain.integer(text), std::nullopt) << text;
  }
  EXPECT_EQ(plain.integer("-9223372036854775808"), INT64_MIN);
  EXPECT_EQ(plain.real("\u22121,234,567"), -1234567);
  for (const char* text : {"1,5", "1,500", "1.234,5", "1e999", "5%", "0x10", "."}) {
    EXPECT_EQ(plain.real(text), std::nullopt) << text;
  }

  NumberParser german(',', NumberParser::Mark::stated);
  EXPECT_EQ(german.real("1.234"), 1234);
  EXPECT_EQ(german.real("1.234,5"), 1234.5);
  EXPECT_EQ(german.real("0.123"), std::nullopt);

  NumberParser undecided(',', NumberParser::Mark::undecided);
  EXPECT_EQ(undecided.real("3"), 3);
  EXPECT_EQ(undecided.real("0,5"), 0.5);
  EXPECT_EQ(undecided.real("1.234"), std::nullopt);
}

TEST_F(Random, SorterIsStableInMemoryAndOnDisk) {
  for (const std::size_t memory : {40'000, 10'000'000}) {
    Sorter sorter(memory);
    std::multimap<std::int64_t, std::string> records;  // keeps equal keys in order
    for (int count = 0; count < 5000; ++count) {
      const auto added =
          records.emplace(below(100) - 50, digits(18) + std::string(one_in(999) ? 50'000 : 0, 'x'));
      sorter.add(added->first, added->second);
    }
    sorter.finish();
    for (const auto& [key, record] : records) ASSERT_EQ(sorter.next(), record);
    EXPECT_EQ(sorter.next(), std::nullopt);
  }
}

}  // namespace
}  // namespace hw::cli
