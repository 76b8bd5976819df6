// Ancestry that crosses from one tracker to another.

#include <random>

#include "tests/integration/tracker/fixture.hpp"

namespace tracker_test {
namespace {

Handle carry(Tracker& from, const Handle& handle, Tracker& to) {
  return to.import_ancestry(from.export_ancestry({handle}), 1)[0];
}

TEST(Import, ExplainsAnAlertInTheCloudByReadingsAtTheEdge) {
  Tracker cloud;
  const Source outages = cloud.output("outages", {});
  std::vector<Handle> reports;
  for (const std::uint32_t device : {2, 1}) {
    Meters edge({}, nullptr, device);
    const Source sites = edge.table("sites", {{"name", HEADWATER_TEXT}}, "", device);
    const Handle total = edge.total(device, {edge.read(1, 10), edge.read(2, 20)});
    reports.push_back(carry(edge, edge.alert(3, {total, edge.input(sites, {"Åre"})}), cloud));
  }

  const Explanation why = cloud.why(cloud.emit(outages, at(4), {}, reports).handle);
  EXPECT_THAT(ids(why.inputs()), ElementsAre("readings.1:1", "readings.1:2", "readings.2:1",
                                             "readings.2:2", "sites.1:1", "sites.2:1"));
  EXPECT_EQ(why.inputs()[1].time(), at(2));
  EXPECT_EQ(why.inputs()[1]["wh"].integer(), 20);
  EXPECT_EQ(why.inputs()[4]["name"].string(), "Åre");
  EXPECT_THAT(ids(why.steps()), ElementsAre("alerts:1", "alerts:2", "totals:3", "totals:4"));
  EXPECT_EQ(why.steps()[0].time(), at(3));
  EXPECT_THAT(ids(why.steps()[0].parents()), ElementsAre("totals:3", "sites.2:1"));
  EXPECT_THAT(ids(why.steps()[2].parents()), ElementsAre("readings.2:1", "readings.2:2"));
}

TEST(Import, CarriesManyHandlesOfAnyKindAndWhatTheyShareOnce) {
  Meters edge;
  Meters cloud;
  const Handle reading = edge.read(1);
  const Handle total = edge.total(1, {reading, edge.read(2)});
  const std::string bytes =
      edge.export_ancestry({reading, Handle(), total, edge.derive({total, edge.read(3)})});
  // At an odd address.
  const std::vector<Handle> got = cloud.import_ancestry(std::string_view(" " + bytes).substr(1), 4);

  EXPECT_THAT(ids(cloud.why(cloud.alert(4, {got[0]})).inputs()), ElementsAre("readings:1"));
  EXPECT_FALSE(got[1]);
  EXPECT_THAT(ids(cloud.why(got[2]).inputs()), ElementsAre("readings:1", "readings:2"));
  EXPECT_THAT(ids(cloud.why(cloud.alert(4, got)).result().parents()),
              ElementsAre("totals:1", "readings:1", "readings:3"));
  EXPECT_THAT(cloud.import_ancestry(edge.export_ancestry({}), 0), IsEmpty());
  Meters off({{"provenance", "off"}});
  EXPECT_FALSE(off.import_ancestry(bytes, 4)[2]);
  expect_error(HEADWATER_INVALID_ARGUMENT, "4 handles were exported",
               [&] { cloud.import_ancestry(bytes, 3); });
  EXPECT_EQ(cloud.finish(), 3);
}

TEST(Import, SpansFrames) {
  Tracker edge;
  const Source photos = edge.table("photos", {{"jpeg", HEADWATER_BYTEA}}, "");
  const Source crops = edge.view("crops", {{"jpeg", HEADWATER_BYTEA}});
  const std::string jpeg(1'200'000, '\xff');
  Group all;
  all.collect(edge.input(photos, {Bytes{jpeg}}));
  for (int i = 0; i < 20'000; ++i) all.collect(edge.input(photos, {Bytes{"small"}}));

  Tracker cloud;
  const Explanation why =
      cloud.why(carry(edge, edge.derive(crops, at(0), {Bytes{jpeg}}, {edge.seal(all)}), cloud));
  EXPECT_TRUE(why.result()["jpeg"].bytes().data == jpeg);
  ASSERT_EQ(why.inputs().size(), 20'001);
  EXPECT_TRUE(why.inputs()[0]["jpeg"].bytes().data == jpeg);
  EXPECT_EQ(why.inputs()[20'000]["jpeg"].bytes().data, "small");
}

TEST(Import, AnnouncesOnceAndExpiresByTheHorizon) {
  Meters edge;
  const Handle early = edge.read(10);
  const Handle late = edge.read(20);
  Watched watched;
  Meters cloud({{"horizon", "5 seconds"}}, &watched.feed);

  cloud.alert(30, {carry(edge, early, cloud)});
  cloud.advance(at(15));
  cloud.alert(30, {carry(edge, early, cloud)});
  Handle kept = cloud.alert(30, {carry(edge, late, cloud)});
  cloud.advance(at(16));
  EXPECT_THAT(watched.news(),
              ElementsAre("input readings:1", "alerts:1 from readings:1", "watermark 15",
                          "alerts:2 from readings:1", "input readings:2",
                          "alerts:3 from readings:2", "expired readings:1", "watermark 16"));
  expect_error(HEADWATER_OUT_OF_ORDER, "readings:1 has the time",
               [&] { carry(edge, early, cloud); });

  // A handle outlasts the horizon.
  cloud.advance(at(30));
  cloud.alert(30, {carry(edge, late, cloud)});
  EXPECT_THAT(watched.news(), ElementsAre("watermark 30", "alerts:4 from readings:2"));
  kept = {};
  EXPECT_THAT(watched.news(), ElementsAre("expired readings:2"));
}

TEST(Import, WithoutAHorizonHoldsAnnouncedInputsToTheEnd) {
  Meters edge;
  Watched watched;
  Meters cloud({}, &watched.feed);
  cloud.alert(1, {carry(edge, edge.read(1), cloud)});
  watched.news();
  cloud.advance(at(1'000'000));
  EXPECT_EQ(cloud.finish(), 0);
  EXPECT_THAT(watched.news(), ElementsAre("watermark 1000000", "expired readings:1", "end"));
}

TEST(Import, WithoutAFeedTakesBackItsOwnInputs) {
  Meters here;
  Meters there;
  const Handle reading = here.read(1);
  const Handle back = carry(there, carry(here, reading, there), here);
  EXPECT_THAT(ids(here.why(here.alert(2, {reading, back})).inputs()), ElementsAre("readings:1"));
}

TEST(Import, RefusesIdsAndStreamsThatClash) {
  Meters one;
  Meters other;
  const Handle reading = one.read(1, 10);
  const Handle namesake = other.read(1, 11);

  Watched watched;
  Meters cloud({}, &watched.feed);
  const Handle kept = carry(one, reading, cloud);
  expect_error(HEADWATER_INVALID_ARGUMENT, "readings:1 was imported before with other values",
               [&] { carry(other, namesake, cloud); });
  expect_error(HEADWATER_INVALID_ARGUMENT, "give each exporter its own", [&] { cloud.read(1); });
  expect_error(HEADWATER_INVALID_ARGUMENT, "two different inputs have the id readings:1", [&] {
    one.why(one.alert(2, {reading, carry(other, namesake, one)}));
  });

  Tracker narrow;
  narrow.table("readings", {{"ts", HEADWATER_TIMESTAMP}}, "ts");
  expect_error(HEADWATER_INVALID_ARGUMENT, "not (ts TIMESTAMP as event time, wh BIGINT)",
               [&] { carry(one, reading, narrow); });
}

TEST(Import, SurvivesDamagedBytes) {
  Meters edge;
  const Source notes = edge.table("notes", {{"text", HEADWATER_TEXT}}, "");
  const Handle total = edge.total(1, {edge.read(1), edge.read(2), edge.input(notes, {"checked"})});
  const std::string good = edge.export_ancestry({edge.alert(3, {total}), total});

  Meters whole;
  for (std::size_t size = 0; size < good.size(); ++size) {
    expect_error(HEADWATER_CORRUPT, "cut short",
                 [&] { whole.import_ancestry(good.substr(0, size), 2); });
  }
  expect_error(HEADWATER_CORRUPT, "follow its end", [&] { whole.import_ancestry(good + good, 2); });

  std::minstd_rand random(from_environment("HEADWATER_TEST_SEED", 1));
  int refused = 0;
  for (std::size_t left = from_environment("HEADWATER_TEST_TRIALS", 2000); left > 0; --left) {
    std::string bytes = good;
    do {
      char& byte = bytes[random() % bytes.size()];
      byte = static_cast<char>(random() % 2 == 0 ? random() : byte + random() % 3 - 1);
    } while (random() % 3 == 0);
    Meters cloud;
    try {
      const Handle result = cloud.alert(4, cloud.import_ancestry(bytes, 2));
      EXPECT_LE(cloud.why(result).inputs().size(), 3);
      carry(cloud, result, cloud);
    } catch (const Error& error) {
      EXPECT_THAT(error.code(), testing::AnyOf(HEADWATER_CORRUPT, HEADWATER_INVALID_ARGUMENT,
                                               HEADWATER_UNSUPPORTED))
          << error.what();
      ++refused;
    }
    EXPECT_EQ(cloud.finish(), 0);
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace tracker_test
