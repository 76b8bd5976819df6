#include <headwater/feed.hpp>
#include <tuple>
#include <utility>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/console_link.hpp"
#include "bindings/cli/base/json_objects.hpp"
#include "bindings/cli/commands/commands.hpp"
#include "bindings/cli/commands/feed_position.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/interrupt.hpp"
#include "bindings/connectors/bus/client.hpp"
#include "bindings/connectors/json/json_decoder.hpp"

namespace hw::cli {
namespace {

using headwater::Duration;
using headwater::Reader;
using headwater::view;

constexpr Duration kNow{0};

// Nothing for an event that is no result. Only the start is parsed, as the rest may be very long.
std::optional<std::string> result_id_in(std::string_view event) {
  constexpr std::string_view kStart = R"({"event":"result","id":")";
  if (!event.starts_with(kStart)) return std::nullopt;
  std::size_t end = kStart.size();
  while (event[end] != '"') end += event[end] == '\\' ? 2 : 1;
  std::optional<std::string> id;
  JsonExplorer().explore(std::string(event.substr(0, end + 1)) + '}',
                         [&](std::string_view path, std::optional<std::string_view> text) {
                           if (path == "id") id = text;
                         });
  return id;
}

// Sends frames, or their events, leaving out what the bus has already.
class Copier {
 public:
  Copier(const BusAddress& address, bool as_json, std::string console_url)
      : console_url_(std::move(console_url)) {
    const auto client = load_client(address);
    producer_ = client->produce(Content::feed);
    if (const std::optional<Message> last = client->last()) {
      stored_ = FeedPosition::parse(last->mark);
      if (stored_ && last->bytes.starts_with('{') != as_json) {
        refuse("{} holds a feed in the format {}; use another topic", address.url,
               as_json ? "frames" : "json");
      }
    }
    if (as_json) decoder_ = Reader::of_frames();
  }

  // Where an earlier bridge stopped.
  const std::optional<FeedPosition>& stored() const { return stored_; }

  void copy(const headwater_frame& frame) {
    FeedPosition position{std::string(view(frame.run)), frame.sequence, 0};
    const std::uint64_t step = frame.is_snapshot != 0 ? 0 : 1;
    if (!decoder_) {
      position.index = step;
      if (is_new(position)) producer_->send({std::string(view(frame.bytes)), position.text()});
      return;
    }
    if (!std::exchange(has_begun_, true)) report_gap_before(position);
    decoder_->put_frame(view(frame.bytes));
    position_ = std::move(position);
    step_ = step;
    while (printer_.print_events(*decoder_, kNow) != 0) {
    }
  }

  void flush() { producer_->flush(); }

 private:
  bool is_new(const FeedPosition& position) const {
    if (!stored_ || stored_->run != position.run) return true;
    // A snapshot that was cut short is sent again whole.
    const std::uint64_t next_index = stored_->index == 0 ? 0 : stored_->index + 1;
    return std::tie(position.sequence, position.index) >= std::tie(stored_->sequence, next_index);
  }

  // Readers of frames see this for themselves.
  void report_gap_before(const FeedPosition& first) {
    if (!stored_ || stored_->run != first.run || first.sequence <= stored_->sequence + 1) return;
    send_json(fmt::format(R"({{"event":"gap","message":"{}","frames":{}}})",
                          "frames were missed while the bridge was stopped",
                          first.sequence - stored_->sequence - 1),
              first);
  }

  void send_json(std::string object, const FeedPosition& position) {
    const auto id = console_url_.empty() ? std::nullopt : result_id_in(object);
    Message message{std::move(object), position.text()};
    message.bytes.pop_back();
    if (id) message.bytes += link_member(console_url_, position.run, *id);
    message.bytes += fmt::format(R"(,"position":"{}"}})", message.mark);
    producer_->send(std::move(message));
  }

  std::string console_url_;
  std::unique_ptr<Producer> producer_;
  std::optional<FeedPosition> stored_;
  std::optional<Reader> decoder_;
  bool has_begun_ = false;

  FeedPosition position_;   // of the last object of JSON
  std::uint64_t step_ = 0;  // from one object of this frame to the next
  headwater::Printer printer_ = json_object_printer([this](std::string object) {
    position_.index += step_;
    if (is_new(position_)) send_json(std::move(object), position_);
  });
};

// A journal can begin where the bus ends, rather than be read through again.
void skip_ahead(const std::string& directory, const FeedPosition& stored,
                headwater::Options& options) {
  Reader probe = Reader::open(directory, options);
  const auto first = probe.next_frame(std::chrono::seconds(1));
  if (first && view(first->run) == stored.run && first->sequence < stored.sequence) {
    options.set("run", stored.run).set("sequence", stored.sequence);
  }
}

void copy_all(Reader& reader, std::string_view address, Copier& copier) {
  auto frame = reader.next_frame(std::chrono::seconds(2));
  if (!frame) say(fmt::format("waiting for a feed at {}", address));
  for (;; frame = reader.next_frame(kNow)) {
    if (!frame) copier.flush();
    while (!frame) frame = reader.next_frame();
    copier.copy(*frame);
    if (frame->is_end != 0) return;
  }
}

}  // namespace

int bridge(const BridgeArguments& arguments) {
  if (is_bus_url(arguments.address)) {
    refuse("bridge copies from an endpoint or a journal to a bus; give the bus's URL last");
  }
  const bool as_json = arguments.format != "frames";
  if (!arguments.console_url.empty()) {
    if (!as_json) refuse("--console-url adds a member to results, so it needs --format json");
    check_console_url(arguments.console_url);
  }
  headwater::Options options = subscriber_options(arguments.subscriber);
  if (!as_json) options.set("snapshot_every", arguments.snapshot_every);
  Copier copier(bus_address(arguments.url, Direction::out, arguments.bus_config), as_json,
                arguments.console_url);
  const bool is_journal = arguments.address.find("://") == std::string::npos;
  if (is_journal && copier.stored() && arguments.subscriber.from != "now") {
    skip_ahead(arguments.address, *copier.stored(), options);
  }

  catch_interrupts();
  Reader reader = Reader::open(arguments.address, options);
  const CancelOnInterrupt watcher([&] { reader.cancel(); });
  try {
    copy_all(reader, arguments.address, copier);
  } catch (const headwater::Error&) {
    copier.flush();
    throw;
  }
  copier.flush();
  return 0;
}

}  // namespace hw::cli
