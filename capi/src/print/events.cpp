// Printing the events of a reader.

#include "capi/src/feed/reader.hpp"
#include "capi/src/print/printer.hpp"

using namespace hw;
using namespace hw::capi;

namespace {

// Gives the inputs that an event names, one at a time.
class InputIterator {
 public:
  InputIterator(const Event& event, Follower& follower)
      : follower_(follower), all_(follower.inputs_of(event)) {}

  print::EventPrinter::Inputs inputs() {
    std::size_t count = 0;
    for (const Ids& ids : all_) count += ids.count;
    return {count, [this] { return next(); }};
  }

 private:
  RowView next() {
    const Ids& ids = all_[list_];
    const InputId id{ids.partition.stream, ids.partition.partition,
                     ids.ranges[range_].first + passed_};
    if (++passed_ == ids.ranges[range_].count) {
      passed_ = 0;
      range_ = (range_ + 1) % ids.ranges.size();
      if (range_ == 0) ++list_;
    }
    return follower_.find(id);
  }

  Follower& follower_;
  const std::vector<Ids> all_;
  std::size_t list_ = 0;
  std::size_t range_ = 0;
  std::uint64_t passed_ = 0;
};

void print_event(print::EventPrinter& to, const Event& event, Follower& follower) {
  const auto run = [&] { return follower.order().run()->hex(); };
  switch (event.kind) {
    case Event::Kind::stream:
      return to.stream(*event.stream, run());
    case Event::Kind::inputs:
      return to.inputs(InputIterator(event, follower).inputs());
    case Event::Kind::result:
      return to.result(follower.explanation());
    case Event::Kind::expired:
      return to.expired(InputIterator(event, follower).inputs());
    case Event::Kind::watermark:
      return to.watermark(event.time);
    case Event::Kind::rejected:
      return to.rejected(*event.stream, event.reason, event.count);
    case Event::Kind::snapshot:
      return to.snapshot(InputIterator(event, follower).inputs(), run());
    case Event::Kind::end:
      return to.end(run());
    case Event::Kind::gap:
      return to.gap(event.message, event.count);
    case Event::Kind::missing:
      return to.missing(*event.stream, event.partition, event.time, event.end_time);
    case Event::Kind::predecessor:
      return to.predecessor(run(), event.run.hex());
    case Event::Kind::changed:
      return to.changed(event.message, event.time);
    case Event::Kind::calls:
      return;
  }
}

}  // namespace

headwater_error* headwater_print_events(headwater_printer* printer, headwater_reader* reader,
                                        int64_t timeout, headwater_event_kind* last) {
  if (last != nullptr) *last = 0;
  return guard_printing(printer, [&](headwater_printer& self) {
    auto& kind = out(last, "last");
    if (!self.events) fail(Code::invalid_argument, "a feed cannot be printed as CSV");
    self.printer->recheck_streams();
    read_events(reader, timeout, [&](const Event& event, Follower& follower) {
      print_event(*self.events, event, follower);
      kind = static_cast<headwater_event_kind>(event.kind);
      return event.kind != Event::Kind::end;
    });
  });
}
