// The packed arrays of version 2, and what their decoders make of hostile bytes.

#include <numeric>

#include "forward/packing/packed_columns.hpp"
#include "forward/packing/packed_inputs.hpp"
#include "forward/packing/packed_results.hpp"
#include "tests/integration/feed/client.hpp"
#include "tests/support/setting.hpp"

namespace hw::test {
namespace {

using Numbers = std::vector<std::uint64_t>;

// Returns the bytes that they took.
std::size_t expect_round_trip(const Numbers& values) {
  ArrayWriter writer;
  writer.put(values.data(), values.size());
  const std::string_view bytes = writer.finish();
  Numbers read(values.size());
  ArrayReader(bytes).get(read.data(), read.size());
  EXPECT_EQ(read, values);
  return bytes.size();
}

TEST(PackedArrays, KeepEveryValueAtEveryWidthScaleAndLength) {
  std::mt19937_64 random(headwater::test::setting("HEADWATER_SEED", 1));
  for (int bits = 0; bits <= 64; ++bits) {
    for (const std::uint64_t scale : {1, 1000, 1'000'000}) {
      for (const std::size_t count : {1, 2, 9, 255, 256, 257, 700}) {
        Numbers values(count);
        const std::uint64_t base = random() >> random() % 64;
        for (auto& value : values) value = base + (bits == 0 ? 0 : random() >> (64 - bits)) * scale;
        expect_round_trip(values);
        std::partial_sum(values.begin(), values.end(), values.begin());
        expect_round_trip(values);
      }
    }
  }
  expect_round_trip(
      {0, UINT64_MAX, std::uint64_t{1} << 63, INT64_MAX, 1000, 0 - std::uint64_t{1000}});
}

TEST(PackedArrays, TakeLittleForWhatIsRegular) {
  Numbers values(512);
  std::iota(values.begin(), values.end(), 1'000'000);
  EXPECT_LT(expect_round_trip(values), 16U);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = (1'700'000'000 + i * 7 % 13) * kSecond;
  EXPECT_LT(expect_round_trip(values), 300U);
}

TEST(PackedColumns, KeepTextWithAndWithoutPrefixesNullsAndCompression) {
  const std::vector<Type> types{Type::text};
  const std::string sentence(300, 'a');
  for (const Lines& cells : {Lines{"meter-1", "", "meter-22", "meter-", "NULL"},
                             Lines{"é", "è", "ê"}, Lines{"same and long", "same and long"},
                             Lines{sentence, "NULL", sentence + "é"}, Lines{"", ""}}) {
    Columns written(types);
    for (int round = 0; round < 3000; ++round) {
      for (const std::string& cell : cells) {
        written[0].append(cell == "NULL" ? Value{} : Value{.type = Type::text, .bytes = cell});
      }
    }
    const std::size_t rows = written[0].size() - 1;
    ArrayWriter writer;
    pack_columns(written.views(), 1, rows, writer);
    ArrayReader reader(writer.finish());
    Columns read(types);
    unpack_columns(reader, rows, read);
    for (std::size_t row = 0; row < rows; ++row) {
      const Value cell = read.views()[0].value(row);
      ASSERT_EQ(cell.type == Type::null ? "NULL" : cell.bytes, cells[(row + 1) % cells.size()]);
    }
  }
}

// Writes an event by hand: a number is a varint, and a list an array.
class Forgery {
 public:
  Forgery& varints(const Numbers& numbers) {
    for (const std::uint64_t number : numbers) writer_.put_varint(number);
    return *this;
  }
  Forgery& arrays(const std::vector<Numbers>& arrays) {
    for (const Numbers& array : arrays) writer_.put(array.data(), array.size());
    return *this;
  }
  Forgery& text(std::string_view text) {
    writer_.put_bytes(text);
    return *this;
  }

  testing::AssertionResult is_refused_as_inputs(std::string_view words) {
    Ids ids;
    return fails_with(Code::corrupt, words, [&] { unpack_inputs(writer_.finish(), ids); });
  }

  testing::AssertionResult is_refused_as_results(std::string_view words) {
    const Stream view;
    ResultBatch batch;
    return fails_with(Code::corrupt, words, [&] {
      unpack_results(
          writer_.finish(), [&](auto, auto) -> const Stream& { return view; }, Detail::ancestry,
          batch);
    });
  }

 private:
  ArrayWriter writer_;
};

TEST(Unpacking, RefusesMalformedInputs) {
  EXPECT_TRUE(Forgery().varints({0, 0, 1}).is_refused_as_inputs("cut short"));
  EXPECT_TRUE(Forgery().varints({0, 0, 1, 4096, 1}).is_refused_as_inputs("more ids"));
  EXPECT_TRUE(Forgery().varints({0, 0, 0, UINT64_MAX, 1}).is_refused_as_inputs("more ids"));
  EXPECT_TRUE(Forgery().varints({0, 0, 2, UINT64_MAX, 1}).is_refused_as_inputs("do not ascend"));
  EXPECT_TRUE(Forgery().varints({0, 0, 1, 0, 1 << 30}).is_refused_as_inputs("beyond its limit"));
  const auto two_ranges = [](std::uint64_t gap, std::string_view words) {
    return Forgery().varints({0, 0, 1, 5, 2}).arrays({{1, 1}, {gap}}).is_refused_as_inputs(words);
  };
  EXPECT_TRUE(two_ranges(0, "do not ascend"));
  EXPECT_TRUE(two_ranges(6, "do not match"));
  EXPECT_TRUE(Forgery().varints({0, 0, 1, 0, 1, 1, 9}).is_refused_as_inputs("unknown type"));
  const auto one_text = [](std::uint64_t length, std::string_view text, std::string_view words) {
    Forgery event;
    event.varints({0, 0, 1, 0, 1, 1, 4, 0}).arrays({{length}}).text("").text(text);
    return event.is_refused_as_inputs(words);
  };
  EXPECT_TRUE(one_text(3, "ab", "outside its bytes"));
  EXPECT_TRUE(one_text(1, "\xc3", "not UTF-8"));
}

TEST(Unpacking, RefusesMalformedResults) {
  // One result with no columns, and one group of edges.
  const auto begin = [](Forgery& event, std::uint64_t flags, std::uint64_t edges) -> Forgery& {
    event.varints({flags, 0, 1, 1, 0, 0, 0, 1, 0, 0, 5, 1}).arrays({{1}, {0}}).varints({0});
    return event.arrays({{1}, {0}, {edges}, {5}});
  };
  Forgery events[6];
  EXPECT_TRUE(begin(events[0], 0, 2).arrays({{0}}).is_refused_as_results("do not ascend"));
  EXPECT_TRUE(begin(events[1], 0, 0).is_refused_as_results("empty list"));
  EXPECT_TRUE(begin(events[2], 0, UINT32_MAX).is_refused_as_results("would unpack"));
  EXPECT_TRUE(begin(events[3], 1, 1).arrays({{UINT32_MAX}}).is_refused_as_results("would unpack"));
  const auto one_step = [&](Forgery& event) -> Forgery& {
    return begin(event, 1, 1).arrays({{1}, {0}, {0}}).varints({0});
  };
  EXPECT_TRUE(one_step(events[4])  // its own parent
                  .arrays({{1, 1}, {0, 0}, {0, 1}, {0}})
                  .is_refused_as_results("cannot be one"));
  EXPECT_TRUE(one_step(events[5])  // a second input
                  .arrays({{1, 0}, {0}, {0, 1}, {1}})
                  .is_refused_as_results("cannot be one"));
}

TEST(Unpacking, IsBoundedByTheSizeOfTheEvent) {
  const Numbers zeros(1 << 20);
  ArrayWriter writer;
  writer.put(zeros.data(), zeros.size());
  const std::string_view padded = writer.finish();
  Buffer<std::uint64_t> read;
  EXPECT_TRUE(fails_with(Code::corrupt, "would unpack", [&] {
    ArrayReader(padded.substr(0, padded.size() - 1)).get(read, zeros.size());
  }));
  EXPECT_EQ(read.bytes_held(), 0U);
  ArrayReader(padded).get(read, zeros.size());
  EXPECT_EQ(read.size(), zeros.size());
}

}  // namespace
}  // namespace hw::test
