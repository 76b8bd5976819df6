// What a subscriber says to a server, one request to a part. Each subscription is served from a
// buffer that frames fall off, from a journal that is being written, and from a replay.

#include "forward/net/subscription.hpp"
#include "runtime/base/error.hpp"
#include "tests/fuzz/harness/target.hpp"
#include "tests/support/checkout.hpp"

namespace hw::fuzz {
namespace {

constexpr const char* kJournal = "tests/compat/golden/feed/1/journal";
constexpr std::size_t kMostRequests = 8;
constexpr std::size_t kBufferBytes = 4096;

const std::vector<FramePtr>& golden_frames() {
  static const std::vector<FramePtr> kFrames = [] {
    std::vector<FramePtr> frames;
    for (const std::string& bytes : files_in("tests/compat/golden/feed/1/frames")) {
      if (FramePtr frame = read_frame(bytes); !frame->is_snapshot) frames.push_back(frame);
    }
    return frames;
  }();
  return kFrames;
}

class Client {
 public:
  Client(const RunId& run, const std::string& journal, bool is_replay)
      : served_{run, 0, FrameBuffer(kBufferBytes), journal, is_replay} {}

  void say(const Request& request) {
    if (request.kind == Request::Kind::leave) subscription_.reset();
    if (request.kind == Request::Kind::subscribe) {
      subscription_.emplace(served_, request);
      last_sequence_ = 0;
    }
    add_frames();
    if (!subscription_) return;
    subscription_->note_progress(request);
    try {
      for (std::uint32_t credit = request.credit; credit > 0 && take_frame();) --credit;
    } catch (const Error& error) {
      require(error.code() == Code::not_found, "only a run that is not there is refused");
      subscription_.reset();
    }
  }

 private:
  void add_frames() {
    for (int count = 0; count < 3 && served_.head < golden_frames().size(); ++count) {
      const FramePtr& frame = golden_frames()[served_.head++];
      if (served_.journal.empty()) served_.buffer.add(frame);
    }
    served_.buffer.trim(UINT64_MAX);
  }

  bool take_frame() {
    const Delivery delivery = subscription_->next();
    require(delivery.damage.empty(), "a request cannot make a journal seem damaged");
    if (!delivery.frame) return subscription_->pause() == 0;
    require(delivery.frame->sequence > last_sequence_, "no frame is sent twice");
    if (!delivery.frame->is_snapshot) last_sequence_ = delivery.frame->sequence;
    require(served_.is_replay || last_sequence_ <= served_.head,
            "no frame is sent before its time");
    return true;
  }

  ServedFrames served_;
  std::optional<Subscription> subscription_;
  std::uint64_t last_sequence_ = 0;
};

}  // namespace

Strings seeds() {
  using Kind = Request::Kind;
  const RunId run = golden_frames()[0]->run;
  const std::string progress = Request{Kind::progress, 2, run, 3}.encode();
  Strings all;
  for (const StartPosition& start :
       {StartPosition{}, StartPosition{.now = true}, StartPosition{run, 5},
        StartPosition{run, 2, false, true}, StartPosition{RunId{}, 1}}) {
    const Request subscribe{Kind::subscribe, 3, run, 0, start, true, RunId{}};
    all.push_back(joined({progress, subscribe.encode(), progress, Request{Kind::leave}.encode()}));
  }
  return all;
}

void run(std::string_view input) {
  const RunId run = golden_frames()[0]->run;
  Client clients[] = {{run, "", false},
                      {run, headwater::test::in_checkout(kJournal), false},
                      {RunId::random(), headwater::test::in_checkout(kJournal), true}};
  auto parts = parts_of(input);
  parts.resize(std::min(parts.size(), kMostRequests));
  for (const std::string_view bytes : parts) {
    Request request;
    try {
      request = Request::decode(bytes);
    } catch (const Error& error) {
      require(error.code() == Code::corrupt || error.code() == Code::unsupported,
              "the error blames the request");
      continue;
    }
    const std::string plain = request.encode();
    require(Request::decode(plain).encode() == plain, "a request survives the wire");
    for (Client& client : clients) client.say(request);
  }
}

}  // namespace hw::fuzz
