// Look-ups in a run that has declared a name twice.

#include "forward/lookup/lookup.hpp"
#include "tests/integration/feed/changed_run.hpp"
#include "tests/integration/feed/client.hpp"

namespace hw::test {
namespace {

class Namesakes : public testing::TestWithParam<const char*> {
 protected:
  Namesakes() {
    feed_.journal(folder_.path(), {{"segment_size", GetParam()}});
    write_changed_run(static_cast<ResumableListener&>(feed_.listener()));
    feed_.drain();
  }

  Lookup lookup() const { return {folder_.path(), ""}; }

  const Folder folder_;
  TestFeed feed_;
};

INSTANTIATE_TEST_SUITE_P(SegmentSize, Namesakes, testing::Values("1MiB", "2000", "1"));

Lines ids_of(const ResultCursorPtr& cursor) {
  Lines ids;
  while (const RowView* row = cursor->next()) {
    ids.push_back(fmt::format("{}:{}", row->stream->name, row->number));
  }
  return ids;
}

TEST_P(Namesakes, AResultIsFoundInWhicheverStreamHasIt) {
  for (const auto& [id, stream] :
       {std::pair("v:1", 1U), {"v:2", 1}, {"v:3", 5}, {"v:4", 5}, {"gone:1", 2}, {"come:1", 7}}) {
    EXPECT_EQ(lookup().find(id)->explain().result().stream->index, stream) << id;
  }
  const auto mixed = lookup().find("v:3");
  EXPECT_EQ(mixed->explain().input(0).stream->columns.size(), 1U);
  EXPECT_EQ(mixed->explain().input(1).stream->columns.size(), 2U);
  EXPECT_EQ(ids_of(lookup().results("v", INT64_MIN, INT64_MAX)),
            (Lines{"v:1", "v:2", "v:3", "v:4"}));
  EXPECT_EQ(ids_of(lookup().results("v", 2 * kSecond, 3 * kSecond)), (Lines{"v:2", "v:3"}));
  EXPECT_EQ(ids_of(lookup().results("gone", INT64_MIN, INT64_MAX)), Lines{"gone:1"});
}

TEST_P(Namesakes, AnInputHasItsImpactOnBothSides) {
  const auto expect = [&](const char* id, const Lines& results, bool is_live, std::uint32_t table) {
    const Lookup::Impact impact = lookup().impact(id);
    EXPECT_EQ(ids_of(impact.results), results) << id;
    EXPECT_EQ(impact.is_live, is_live) << id;
    EXPECT_EQ(impact.input.rows->table().index, table) << id;
    EXPECT_FALSE(impact.is_partial) << id;
  };
  expect("t:1", {"v:1", "gone:1"}, false, 0);
  expect("t:2", {"v:1", "v:3"}, true, 4);
  expect("t:3", {"v:2", "v:3"}, true, 0);
  expect("t:5", {"v:4", "come:1"}, true, 4);
}

TEST_P(Namesakes, AnInputIsLiveInEitherTable) {
  headwater_journal* journal = nullptr;
  check(headwater_journal_open({folder_.path().data(), folder_.path().size()}, nullptr, &journal));
  const headwater_stream t{{"t", 1}};
  const headwater_stream other{{"u", 1}};
  const std::vector<headwater_id> ids{{&t, 5}, {&t, 1}, {&t, 2}, {&other, 2},
                                      {&t, 3}, {&t, 4}, {&t, 2}};
  std::vector<std::uint8_t> live(ids.size(), 9);
  check(headwater_journal_live(journal, ids.data(), ids.size(), live.data()));
  headwater_journal_free(journal);
  EXPECT_EQ(live, (std::vector<std::uint8_t>{1, 0, 1, 0, 1, 0, 1}));
}

TEST_P(Namesakes, MessagesSpeakOfAllTheStreams) {
  const auto why = [&](const char* id) { return [this, id] { lookup().find(id); }; };
  EXPECT_TRUE(fails_with(Code::not_found, "the last so far is v:4", why("v:5")));
  EXPECT_TRUE(fails_with(Code::not_found, "the last so far is gone:1", why("gone:2")));
  EXPECT_TRUE(fails_with(Code::not_found, "its outputs are: gone, v, come", why("w:1")));
  EXPECT_TRUE(fails_with(Code::not_found, "may not exist", [&] { lookup().impact("t:6"); }));
  EXPECT_FALSE(fails_with(Code::not_found, "may not exist", [&] { lookup().impact("t:4"); }));
}

}  // namespace
}  // namespace hw::test
