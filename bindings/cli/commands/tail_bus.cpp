#include <headwater/feed.hpp>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/commands/commands.hpp"
#include "bindings/cli/commands/feed_position.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/interrupt.hpp"
#include "bindings/connectors/bus/client.hpp"

namespace hw::cli {
namespace {

constexpr int kReportedFaults = 5;

class BusTail {
 public:
  BusTail(const BusAddress& address, const TailArguments& arguments)
      : url_(address.url),
        run_(arguments.subscriber.run),
        keeps_to_run_(!run_.empty()),
        printer_(output_, arguments.printing) {
    const auto client = load_client(address);
    const std::optional<Message> last = client->last();
    consumer_ = std::move(client->consume({Content::feed}).front());
    if (!last) return;
    if (arguments.subscriber.from == "now") consumer_->start_at(last->number, {});
    // A topic may hold many runs. As in a journal, the latest is meant.
    const auto position = FeedPosition::parse(last->mark);
    if (position && run_.empty()) run_ = position->run;
  }

  void follow() {
    for (Message message; interrupted() == 0 && !has_ended_;) {
      const Consumer::State state = consumer_->next(message);
      if (state == Consumer::State::message) {
        if (is_wanted(message)) print(message);
        continue;
      }
      if (state == Consumer::State::quiet && !std::exchange(has_spoken_, true)) {
        say(fmt::format("waiting for {} at {}", keeps_to_run_ ? "run " + run_ : "a feed", url_));
      }
      output_.flush();
      const int descriptor = consumer_->descriptor();
      wait_for({&descriptor, 1}, headwater::kForever);
    }
  }

  void flush() { output_.flush(); }

 private:
  bool is_wanted(const Message& message) {
    if (!message.mark.empty() && !message.mark.starts_with(run_)) return false;
    // A run that follows this one takes its place, unless this one was asked for.
    if (!keeps_to_run_ && !message.mark.empty()) run_.clear();
    return true;
  }

  void print(const Message& message) {
    if (message.bytes.starts_with(R"({"event":)") || message.bytes.starts_with(R"({"id":)")) {
      fail("{} holds JSON; tail reads the frames that `bridge` sends by default", url_);
    }
    try {
      reader_.put_frame(message.bytes);
      while (const headwater_event_kind last = printer_.print_events(reader_, {})) {
        has_spoken_ = true;
        has_ended_ |= last == HEADWATER_EVENT_END;
      }
    } catch (const headwater::Error& error) {
      // If it was a frame of this feed, the reader goes on to report a gap.
      if (error.code() != HEADWATER_CORRUPT) throw;
      if (++faults_ <= kReportedFaults) {
        say(fmt::format("{}: skipping message {}: {}", url_, message.number, error.what()));
      }
    }
  }

  std::string url_;
  std::string run_;  // the start of the marks that are wanted
  bool keeps_to_run_;
  Output output_;
  Printer printer_;
  std::unique_ptr<Consumer> consumer_;
  headwater::Reader reader_ = headwater::Reader::of_frames();
  bool has_spoken_ = false;
  bool has_ended_ = false;
  std::int64_t faults_ = 0;
};

}  // namespace

int tail_bus(const TailArguments& arguments) {
  const SubscriberFlags& flags = arguments.subscriber;
  if (flags.published || !flags.server_key.empty() || !flags.secret_key.empty()) {
    refuse("--published and keys are for ZeroMQ endpoints; a bus takes --bus-config");
  }
  BusTail tail(bus_address(arguments.address, Direction::in, arguments.bus_config), arguments);
  catch_interrupts();
  try {
    tail.follow();
  } catch (const std::runtime_error&) {
    tail.flush();
    throw;
  }
  tail.flush();
  return 0;
}

}  // namespace hw::cli
