#include "capi/src/feed/reader.hpp"

#include "capi/src/feed/event_batch.hpp"
#include "capi/src/feed/handle.hpp"
#include "capi/src/guard.hpp"
#include "capi/src/options.hpp"
#include "forward/feed/reader.hpp"
#include "forward/journal/journal_source.hpp"
#include "forward/net/net.hpp"

using namespace hw;
using namespace hw::capi;

struct headwater_reader {
  Reader reader;
  std::shared_ptr<FrameQueue> inbox;  // of a reader that is given its frames

  EventBatch batch;
  std::exception_ptr held_error;  // met after some events, which go out first
  FramePtr frame;
  std::string run;
  bool ran_out_of_memory = false;
};

namespace {

Reader::Settings reader_settings(const Options& options) {
  const std::int64_t version = options.count("frame_version", kPlainVersion);
  if (version != kPlainVersion && version != kPackedVersion) {
    fail(Code::invalid_option, "option frame_version is {}, but must be 1 or 2", version);
  }
  return {.snapshot_every = options.duration("snapshot_every", 0),
          .frame_version = static_cast<std::uint16_t>(version)};
}

StartPosition start_of(const Options& options) {
  StartPosition start;
  const std::string from = options.text("from", "start");
  if (from != "start" && from != "now") {
    fail(Code::invalid_option, "option from is '{}', but must be start or now", from);
  }
  start.now = from == "now";
  start.sequence = options.count("sequence", 0);
  start.run = RunId::from_hex(options.text("run"));
  if (options.has("run") && !start.run) {
    fail(Code::invalid_option, "option run is '{}', but must be 32 hexadecimal digits",
         options.text("run"));
  }
  if (start.sequence != 0 && (start.now || !start.run)) {
    fail(Code::invalid_option, "option sequence needs the option run, and cannot go with from=now");
  }
  return start;
}

headwater_reader* open_reader(const std::string& address, const Options& options) {
  Reader::Settings settings = reader_settings(options);
  const bool is_endpoint = address.find("://") != std::string::npos;
  const bool is_published = options.flag("published", false);
  if (is_endpoint && is_published) {
    options.allow_only({"published", "topic", "server_key", "secret_key", "timeout",
                        "snapshot_every", "frame_version"});
    settings.has_one_run = false;
    return new headwater_reader{{listen_to_publisher(address, options), settings}};
  }
  if (is_endpoint) {
    options.allow_only({"published", "from", "run", "sequence", "server_key", "secret_key",
                        "timeout", "snapshot_every", "frame_version"});
  } else {
    options.allow_only({"from", "run", "sequence", "snapshot_every", "frame_version"});
  }
  const StartPosition start = start_of(options);
  settings.wanted = start.sequence;
  return new headwater_reader{
      {is_endpoint ? subscribe(address, options, start) : follow_journal(address, start),
       settings}};
}

// Runs the body of a call that reads. One that runs out of memory may have lost an event without a
// gap to show for it, so the reader goes no further.
template <class Body>
void read_from(headwater_reader* reader, Body&& body) {
  if (required(reader, "reader").ran_out_of_memory) throw std::bad_alloc();
  try {
    body();
  } catch (const std::bad_alloc&) {
    reader->ran_out_of_memory = true;
    throw;
  }
}

void gather_events(headwater_reader* reader, std::int64_t timeout) {
  EventBatch& batch = required(reader, "reader").batch;
  batch.clear();
  try {
    read_events(reader, timeout, [&](const Event& event, Follower& follower) {
      batch.add(event, follower);
      return !batch.is_full();
    });
  } catch (...) {
    if (batch.events().empty()) throw;
    reader->held_error = std::current_exception();
  }
}

}  // namespace

void hw::capi::read_events(headwater_reader* reader, std::int64_t timeout,
                           const std::function<bool(const Event&, Follower&)>& take) {
  read_from(reader, [&] {
    if (reader->held_error) std::rethrow_exception(std::exchange(reader->held_error, nullptr));
    Reader& from = reader->reader;
    const Event* event = from.next_event(deadline_after(timeout));
    while (event != nullptr && take(*event, from.follower())) event = from.next_event();
  });
}

headwater_error* headwater_reader_open(headwater_text address, const headwater_options* options,
                                       headwater_reader** reader) {
  return guard([&] {
    auto& made = out(reader, "reader");
    made = open_reader(std::string(bytes_of(address, "address")), settings_of(options));
  });
}

headwater_error* headwater_reader_attach(headwater_feed* feed, const headwater_options* options,
                                         headwater_reader** reader) {
  return guard([&] {
    auto& made = out(reader, "reader");
    settings_of(options).allow_only({"snapshot_every", "frame_version"});
    const Reader::Settings settings = reader_settings(settings_of(options));
    made = new headwater_reader{{required(feed, "feed").feed->attach_queue(), settings}};
  });
}

headwater_error* headwater_reader_new(const headwater_options* options, headwater_reader** reader) {
  return guard([&] {
    auto& made = out(reader, "reader");
    settings_of(options).allow_only({"snapshot_every", "frame_version"});
    Reader::Settings settings = reader_settings(settings_of(options));
    settings.waits = false;
    const auto inbox = std::make_shared<FrameQueue>();
    made = new headwater_reader{{inbox, settings}, inbox};
  });
}

void headwater_reader_free(headwater_reader* reader) { delete reader; }

headwater_error* headwater_reader_next(headwater_reader* reader, int64_t timeout,
                                       const headwater_event** events, size_t* count) {
  return guard([&] {
    auto& made = out(events, "events");
    auto& made_count = out(count, "count");
    gather_events(reader, timeout);
    made = reader->batch.events().data();
    made_count = reader->batch.events().size();
  });
}

headwater_error* headwater_reader_next_frame(headwater_reader* reader, int64_t timeout,
                                             headwater_frame* frame) {
  return guard([&] {
    auto& made = out(frame, "frame");
    read_from(reader, [&] {
      const FramePtr& next = reader->frame = reader->reader.next_frame(deadline_after(timeout));
      if (!next) return;
      reader->run = next->run.hex();
      made = {to_c(next->bytes()), to_c(reader->run), next->sequence, next->is_snapshot,
              next->is_end};
    });
  });
}

headwater_error* headwater_reader_put_frame(headwater_reader* reader, headwater_text bytes) {
  return guard([&] {
    if (!required(reader, "reader").inbox) {
      fail(Code::out_of_order, "only a reader from headwater_reader_new can be given frames");
    }
    reader->inbox->push({read_frame(bytes_of(bytes, "bytes")), {}});
  });
}

headwater_error* headwater_reader_descriptor(headwater_reader* reader, int* descriptor) {
  return guard([&] {
    required(descriptor, "descriptor") = -1;
    *descriptor = required(reader, "reader").reader.descriptor();
  });
}

void headwater_reader_cancel(headwater_reader* reader) {
  if (reader != nullptr) reader->reader.cancel();
}
