// What the sockets give to a subscriber that knows only version 1.

#include <future>

#include "forward/live/follower.hpp"
#include "forward/net/request.hpp"
#include "forward/net/socket.hpp"
#include "tests/integration/feed/client.hpp"
#include "tests/integration/feed/wide_result.hpp"

namespace hw::test {
namespace {

class OldSubscriber {
 public:
  explicit OldSubscriber(zmq::socket_type type) : type_(type) {}

  void connect(const std::string& endpoint) {
    socket_ = zmq::socket_t(context_, type_);
    socket_.set(zmq::sockopt::linger, 0);
    socket_.connect(endpoint);
    if (type_ == zmq::socket_type::sub) return socket_.set(zmq::sockopt::subscribe, "");
    const FrameOrder& order = follower_.order();
    const StartPosition start{order.run(), order.next(), false, order.in_step()};
    socket_.send(zmq::buffer(Request{Request::Kind::subscribe, 1, {}, 0, start}.encode()));
  }

  FramePtr take_frame() {
    for (const Deadline end = deadline_after(kPatience); Clock::now() < end;) {
      wait_for({&socket_}, Signal(), end);
      const auto parts = receive(socket_);
      if (parts.size() != 2 || parts[1].empty()) continue;
      FramePtr frame = read_frame(parts[1].to_string_view());
      EXPECT_EQ(frame->version, 1);
      EXPECT_TRUE(follower_.put(frame) || type_ == zmq::socket_type::sub) << frame->sequence;
      while (const Event* event = follower_.next()) note(*event);
      if (type_ == zmq::socket_type::sub) return frame;
      const std::uint64_t taken = follower_.order().next() - 1;
      socket_.send(zmq::buffer(Request{Request::Kind::progress, 1, frame->run, taken}.encode()));
      return frame;
    }
    fail(Code::internal, "no frame came");
  }

  const Lines& read_to_end() {
    while (!take_frame()->is_end) {
    }
    return lines_;
  }

 private:
  void note(const Event& event) {
    if (event.kind == Event::Kind::gap) lines_.emplace_back("gap");
    if (event.kind == Event::Kind::snapshot) lines_.emplace_back("snapshot");
    if (event.kind == Event::Kind::expired) lines_.emplace_back("expired");
    if (event.kind != Event::Kind::result) return;
    lines_.push_back(fmt::format("{} steps", follower_.explanation().step_count()));
  }

  zmq::socket_type type_;
  zmq::context_t context_;
  zmq::socket_t socket_;
  Follower follower_;
  Lines lines_;
};

void send_all(TestFeed& feed) {
  send_wide_results(feed.listener(), {kStepsOfSomeFrames, kStepsBeyondVersion1, 1});
  end_wide_results(feed.listener());
}

Lines expected_events() { return {"100 steps", "gap", "snapshot", "1 steps", "expired"}; }

TEST(OldSubscriber, IsServedAndMayReconnectInsideAResult) {
  for (const bool has_journal : {false, true}) {
    const Folder folder;
    TestFeed feed;
    const std::string endpoint = feed.serve();
    if (has_journal) feed.journal(folder.path());
    send_all(feed);
    OldSubscriber subscriber(zmq::socket_type::dealer);
    subscriber.connect(endpoint);
    while (!subscriber.take_frame()->continues_event) {
    }
    subscriber.connect(endpoint);
    EXPECT_EQ(subscriber.read_to_end(), expected_events());
  }
}

TEST(OldSubscriber, DoesNotStallALosslessFeed) {
  TestFeed feed;
  OldSubscriber subscriber(zmq::socket_type::dealer);
  subscriber.connect(feed.serve({{"lossless", "true"}, {"buffer_size", "1"}}));
  ASSERT_TRUE(feed.wait_for(1));
  auto writing = std::async(std::launch::async, [&] { send_all(feed); });
  EXPECT_EQ(subscriber.read_to_end(), expected_events());
  writing.get();
}

TEST(OldSubscriber, IsPublishedTo) {
  TestFeed feed;
  OldSubscriber subscriber(zmq::socket_type::sub);
  subscriber.connect(feed.publish({{"snapshot_every", "0s"}}));
  ASSERT_TRUE(subscriber.take_frame()->is_heartbeat);
  send_all(feed);
  EXPECT_EQ(subscriber.read_to_end(), expected_events());
}

}  // namespace
}  // namespace hw::test
