#include <poll.h>

#include <future>

#include "forward/journal/segment_reader.hpp"
#include "forward/net/net.hpp"
#include "forward/net/request.hpp"
#include "forward/net/socket.hpp"
#include "tests/integration/feed/client.hpp"
#include "tests/integration/feed/proxy.hpp"

namespace hw::test {
namespace {

constexpr Duration kMoment = 50 * kMillisecond;

struct Keys {
  Keys() { check(headwater_keygen(public_key, secret_key)); }

  char public_key[HEADWATER_KEY_SIZE]{};
  char secret_key[HEADWATER_KEY_SIZE]{};
};

Lines tell_all(TestFeed& feed, int chapters, unsigned seed = 1) {
  Story story(feed.listener(), seed);
  story.chapters(chapters);
  story.finish();
  return story.lines();
}

// Runs with the buffer, and with a journal that is attached after the server.
class Served : public testing::TestWithParam<bool> {
 protected:
  std::string serve(const Settings& settings = {}) {
    std::string endpoint = feed_.serve(settings);
    if (GetParam()) feed_.journal(folder_.path(), {{"segment_size", "64KiB"}});
    return endpoint;
  }

  const Folder folder_;
  TestFeed feed_;
};

INSTANTIATE_TEST_SUITE_P(From, Served, testing::Bool(),
                         [](const auto& test) { return test.param ? "Journal" : "Buffer"; });

TEST_P(Served, PromptStalledAndLateSubscribersAllGetEverything) {
  const std::string endpoint = serve();
  EXPECT_FALSE(feed_.wait_for(1, 0));
  auto prompt = Transcript::open(endpoint);
  auto stalled = Transcript::open(endpoint);
  ASSERT_TRUE(feed_.wait_for(2));
  auto reading = std::async(std::launch::async, [&] { return prompt.read_to_end(); });
  const Lines lines = tell_all(feed_, 300);
  EXPECT_EQ(reading.get(), lines);
  EXPECT_FALSE(feed_.drain(kMoment));
  EXPECT_EQ(stalled.read_to_end(), lines);
  EXPECT_TRUE(feed_.drain());
  EXPECT_EQ(Transcript::open(endpoint).read_to_end(), lines);
  if (GetParam()) {
    EXPECT_EQ(Transcript::open(folder_.path()).read_to_end(), lines);
  }
}

TEST_P(Served, ASubscriberCutOffFiftyTimesLosesAndRepeatsNothing) {
  const Proxy proxy(serve({{"max_subscribers", "1"}}), 50, Proxy::Fault::hang_up);
  auto reader = Transcript::open(proxy.endpoint());
  auto writing = std::async(std::launch::async, [&] { return tell_all(feed_, 400); });
  EXPECT_EQ(reader.read_to_end(), writing.get());
  EXPECT_EQ(proxy.cuts_left(), 0);
}

TEST_P(Served, StartsNowOrAtASequence) {
  const std::string endpoint = serve();
  Story story(feed_.listener());
  story.chapters(70);
  const std::string before_71 = story.snapshot_line();
  ASSERT_TRUE(feed_.drain());
  auto now = Transcript::open(endpoint, {{"from", "now"}});
  now.read_through("snapshot");
  now.read_available();
  EXPECT_TRUE(feed_.drain());
  story.chapters(5);
  story.finish();
  auto placed = Transcript::open(endpoint, {{"run", now.run}, {"sequence", "72"}});
  for (Transcript* reader : {&now, &placed}) {
    EXPECT_TRUE(rejoins(reader->read_to_end(), story.lines()));
    EXPECT_EQ(starting_with(reader->lines, "snapshot"), Lines{before_71});
    EXPECT_EQ(starting_with(reader->lines, "result").size(), 5U);
  }
  EXPECT_TRUE(fails_with(Code::not_found, "has no run", [&] {
    Transcript::open(endpoint, {{"run", RunId().hex()}}).read();
  }));
}

TEST_P(Served, LosslessNeverOutrunsASubscriber) {
  auto reader = Transcript::open(serve({{"lossless", "true"}, {"buffer_size", "16KiB"}}));
  ASSERT_TRUE(feed_.wait_for(1));
  auto writing = std::async(std::launch::async, [&] {
    Story story(feed_.listener());
    story.chapter(2, 1'200'000);
    story.chapters(200);
    story.finish();
    return story.lines();
  });
  EXPECT_EQ(writing.wait_for(std::chrono::microseconds(kMoment)), std::future_status::timeout);
  const Lines& lines = reader.read_to_end();
  EXPECT_EQ(lines, writing.get());
  EXPECT_TRUE(feed_.drain());
}

TEST(Serve, LosslessHoldsBackRetention) {
  const Folder folder;
  TestFeed feed;
  feed.journal(folder.path(), {{"retain_size", "64KiB"}});
  auto reader = Transcript::open(feed.serve({{"lossless", "true"}}));
  ASSERT_TRUE(feed.wait_for(1));
  const Lines lines = tell_all(feed, 200);
  EXPECT_EQ(reader.read_to_end(), lines);
}

TEST(Serve, OneWhoFallsOffTheBufferGetsAGapAndALateOneDoesNot) {
  TestFeed feed;
  const std::string endpoint = feed.serve({{"buffer_size", "64KiB"}});
  auto stalled = Transcript::open(endpoint);
  Story story(feed.listener());
  story.chapter();
  ASSERT_TRUE(stalled.read());
  story.chapters(400);
  story.finish();
  EXPECT_TRUE(rejoins(stalled.read_to_end(), story.lines()));
  EXPECT_EQ(starting_with(stalled.lines, "result").size() + stalled.missed, 401U);
  auto late = Transcript::open(endpoint);
  EXPECT_TRUE(rejoins(late.read_to_end(), story.lines()));
  EXPECT_TRUE(late.gaps.empty());
}

TEST(Serve, CancelFreesTheProducerAndThoseWhoWait) {
  TestFeed feed;
  auto stalled = Transcript::open(feed.serve({{"lossless", "true"}, {"buffer_size", "1"}}));
  ASSERT_TRUE(feed.wait_for(1));
  const std::jthread canceller([&] { headwater_feed_cancel(feed.get()); });
  EXPECT_TRUE(fails_with(Code::cancelled, "", [&] { tell_all(feed, 10); }));
  EXPECT_TRUE(fails_with(Code::cancelled, "", [&] { feed.wait_for(2); }));
  EXPECT_TRUE(fails_with(Code::cancelled, "", [&] { feed.drain(); }));
}

TEST(Serve, HeartbeatsNoticeAConnectionThatFellSilent) {
  TestFeed feed;
  const Proxy proxy(feed.serve({{"timeout", "200ms"}}), 2, Proxy::Fault::fall_silent);
  const Lines lines = tell_all(feed, 40);
  EXPECT_EQ(Transcript::open(proxy.endpoint(), {{"timeout", "200ms"}}).read_to_end(), lines);
  EXPECT_EQ(proxy.cuts_left(), 0);
}

TEST(Serve, RefusesNonsenseAndDropsASilentSubscriber) {
  TestFeed feed;
  zmq::context_t context;
  zmq::socket_t socket(context, zmq::socket_type::dealer);
  socket.set(zmq::sockopt::linger, 0);
  socket.connect(feed.serve({{"timeout", "200ms"}}));
  tell_all(feed, 3);
  const auto ask = [&](const std::string& request) {
    socket.send(zmq::buffer(request));
    wait_for({&socket}, Signal(), deadline_after(kPatience));
    const auto parts = receive(socket);
    return parts.at(0).to_string() + " " + parts.at(1).to_string();
  };
  EXPECT_TRUE(ask("nonsense").starts_with("error 10 a request"));
  EXPECT_EQ(ask(Request{}.encode()), "unknown ");
  EXPECT_EQ(ask(Request{Request::Kind::subscribe}.encode()), "heartbeat ");
  EXPECT_TRUE(feed.drain());
  EXPECT_FALSE(feed.wait_for(1, 0));
}

// Or a program that knows a subscriber to have been answered could drain the feed without it.
TEST(Serve, CountsASubscriberBeforeItAnswers) {
  std::promise<void> counted;
  std::promise<void> checked;
  bool is_first = true;
  const auto server = serve("tcp://127.0.0.1:*", {}, RunId::random(), [&] {
    if (!std::exchange(is_first, false)) return;
    counted.set_value();
    checked.get_future().wait();
  });
  zmq::context_t context;
  zmq::socket_t socket(context, zmq::socket_type::dealer);
  socket.set(zmq::sockopt::linger, 0);
  socket.connect(server.endpoint);
  socket.send(zmq::buffer(Request{Request::Kind::subscribe}.encode()));
  counted.get_future().wait();
  EXPECT_EQ(server.outlet->status().subscribers, 1U);
  wait_for({&socket}, Signal(), deadline_after(kMoment));
  EXPECT_TRUE(receive(socket).empty());
  checked.set_value();
  wait_for({&socket}, Signal(), deadline_after(kPatience));
  EXPECT_EQ(receive(socket).at(0).to_string(), kHeartbeatReply);
}

TEST(Serve, RefusesOneSubscriberTooMany) {
  TestFeed feed;
  const std::string endpoint = feed.serve({{"max_subscribers", "1"}});
  const auto first = Transcript::open(endpoint);
  ASSERT_TRUE(feed.wait_for(1));
  EXPECT_TRUE(fails_with(Code::limit, "1 subscribers", [&] { Transcript::open(endpoint).read(); }));
}

TEST(Serve, ASubscriberWaitsForItsServerAndFollowsItsSuccessor) {
  const Folder folder;
  const std::string endpoint = "ipc://" + folder / "feed";
  auto reader = Transcript::open(endpoint);
  {
    TestFeed first;
    first.serve({}, endpoint);
    Story(first.listener()).chapter();
    pollfd watch{-1, POLLIN, 0};
    check(headwater_reader_descriptor(reader.get(), &watch.fd));
    ASSERT_EQ(poll(&watch, 1, kPatience / kMillisecond), 1);
    ASSERT_TRUE(reader.read(0));
  }
  TestFeed second;
  second.serve({}, endpoint);
  const Lines lines = tell_all(second, 3, 2);
  EXPECT_TRUE(rejoins(reader.read_to_end(), lines));
  EXPECT_EQ(starting_with(reader.lines, "result").size(), 4U);
  EXPECT_EQ(reader.gaps.size(), 1U);
}

TEST(Replay, ServesAnOldJournalWithItsDamageAndItsDeadWriter) {
  const Folder folder;
  Lines lines;
  {
    TestFeed old;
    old.journal(folder.path());
    lines = tell_all(old, 100);
  }
  TestFeed feed;
  const std::string endpoint = feed.serve();
  feed.replay(folder.path());
  EXPECT_TRUE(fails_with(Code::out_of_order, "only be served", [&] { feed.publish(); }));
  auto reader = Transcript::open(endpoint);
  ASSERT_TRUE(feed.wait_for(1));
  EXPECT_FALSE(feed.drain(kMoment));
  EXPECT_EQ(reader.read_to_end(), lines);
  EXPECT_TRUE(feed.drain());

  const std::string path = list_segments(folder.path()).at(0).path;
  std::string bytes = read_file(path);
  bytes[bytes.size() / 2] ^= 1;
  write_file(path, bytes.substr(0, bytes.size() - 1));
  auto damaged = Transcript::open(endpoint);
  EXPECT_TRUE(fails_with(Code::io, "has no end", [&] { damaged.read_to_end(); }));
  EXPECT_TRUE(damaged.gaps.at(0).starts_with(path));
  EXPECT_EQ(starting_with(damaged.lines, "result").back(), starting_with(lines, "result").back());
}

TEST(Keys, OnlyListedKeysReceiveAnything) {
  const Keys server;
  const Keys listed;
  const Keys stranger;
  const Settings locked{
      {"secret_key", server.secret_key},
      {"allowed_keys", fmt::format("{},\n{}", Keys().public_key, listed.public_key)}};
  TestFeed feed;
  const std::string served = feed.serve(locked);
  const std::string published = feed.publish(locked);
  const Lines lines = tell_all(feed, 5);
  ASSERT_TRUE(feed.drain());
  for (const bool is_published : {false, true}) {
    const auto open = [&](Settings settings) {
      settings.emplace_back("published", is_published ? "true" : "false");
      return Transcript::open(is_published ? published : served, settings);
    };
    auto unlisted = open({{"server_key", server.public_key}, {"secret_key", stranger.secret_key}});
    auto misled = open({{"server_key", stranger.public_key}, {"secret_key", listed.secret_key}});
    auto plain = open({});
    auto welcome = open({{"server_key", server.public_key}, {"secret_key", listed.secret_key}});
    EXPECT_EQ(welcome.read_to_end(), is_published ? (Lines{"snapshot", "end"}) : lines);
    EXPECT_TRUE(fails_with(Code::io, "does not allow", [&] { unlisted.read(); }));
    EXPECT_TRUE(fails_with(Code::io, "check the keys", [&] { misled.read(); }));
    EXPECT_TRUE(fails_with(Code::io, "check the keys", [&] { plain.read(); }));
  }
}

TEST(Keys, AreNeededBeyondLoopback) {
  for (const char* remote : {"tcp://*:1", "tcp://0.0.0.0:1", "tcp://[::]:1", "tcp://eth0:1",
                             "tcp://127.0.0.1.example:1", "tcp://127.0.0.1:0;example:1"}) {
    EXPECT_FALSE(Endpoint(remote, Endpoint::Use::connect).is_local) << remote;
  }
  for (const char* local : {"tcp://localhost:1", "tcp://127.8.0.1:1", "tcp://[::1]:1", "ipc://a"}) {
    EXPECT_TRUE(Endpoint(local, Endpoint::Use::connect).is_local) << local;
  }
  // No interface has this name, so nothing is bound even where the check lets it through.
  const std::string endpoint = "tcp://no-such-device:*";
  TestFeed feed;
  const Keys keys;
  EXPECT_TRUE(fails_with(Code::invalid_option, "insecure", [&] { feed.serve({}, endpoint); }));
  EXPECT_TRUE(fails_with(Code::invalid_option, "insecure", [&] { feed.publish({}, endpoint); }));
  EXPECT_TRUE(fails_with(Code::io, "No such device", [&] {
    feed.serve({{"insecure", "true"}}, endpoint);
  }));
  EXPECT_TRUE(fails_with(Code::invalid_option, "allowed_keys", [&] {
    feed.serve({{"secret_key", keys.secret_key}});
  }));
  EXPECT_TRUE(fails_with(Code::invalid_option, "secret_key", [&] {
    feed.serve({{"allowed_keys", keys.public_key}});
  }));
}

TEST(Endpoints, BadOnesAreRefusedAndNothingIsTakenFromItsOwner) {
  const Folder folder;
  TestFeed feed;
  for (const char* bad :
       {"", "127.0.0.1:1", "tcp://127.0.0.1", "tcp://127.0.0.1:65537", "inproc://a"}) {
    EXPECT_TRUE(
        fails_with(Code::invalid_argument, "not an endpoint", [&] { feed.serve({}, bad); }));
  }
  write_file(folder / "data", "precious");
  EXPECT_TRUE(fails_with(Code::io, "a file", [&] { feed.serve({}, "ipc://" + folder / "data"); }));
  EXPECT_EQ(read_file(folder / "data"), "precious");
  for (const std::string& taken : {feed.serve(), feed.serve({}, "ipc://" + folder / "feed")}) {
    EXPECT_TRUE(fails_with(Code::io, "in use", [&] { feed.serve({}, taken); }));
  }
}

TEST(Publish, ALateSubscriberGetsInStepAtASnapshot) {
  TestFeed feed;
  const std::string endpoint = feed.publish({{"snapshot_every", "20ms"}, {"topic", "meters"}});
  Story story(feed.listener());
  story.chapters(5);
  ASSERT_TRUE(feed.drain());
  auto reader = Transcript::open(endpoint, {{"published", "true"}, {"topic", "meters"}});
  auto other = Transcript::open(endpoint, {{"published", "true"}, {"topic", "meter"}});
  reader.read_through("snapshot");
  EXPECT_EQ(starting_with(reader.lines, "snapshot"), Lines{story.snapshot_line()});
  story.chapters(20);
  story.finish();
  EXPECT_TRUE(rejoins(reader.read_to_end(), story.lines()));
  EXPECT_EQ(starting_with(reader.lines, "result").size(), 20U);
  EXPECT_FALSE(other.read(0));
}

TEST(Publish, ConnectsToAPlainSocketAndSendsHeartbeats) {
  zmq::context_t context;
  zmq::socket_t socket(context, zmq::socket_type::sub);
  socket.set(zmq::sockopt::subscribe, "");
  socket.bind("tcp://127.0.0.1:*");
  TestFeed feed;
  feed.publish({{"connect", "true"}, {"snapshot_every", "0s"}},
               socket.get(zmq::sockopt::last_endpoint));
  Story(feed.listener()).chapters(2);
  constexpr std::uint64_t kNext = 4;  // after a frame for the streams, and one for each chapter
  for (FramePtr frame; !frame || frame->sequence < kNext;) {
    wait_for({&socket}, Signal(), deadline_after(kPatience));
    const auto parts = receive(socket);
    ASSERT_EQ(parts.size(), 2U);
    EXPECT_EQ(parts[0].to_string(), "headwater");
    frame = read_frame(parts[1].to_string_view());
    EXPECT_TRUE(frame->sequence < kNext || frame->is_heartbeat);
  }
}

}  // namespace
}  // namespace hw::test
