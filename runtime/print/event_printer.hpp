#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "runtime/print/json_printer.hpp"
#include "runtime/print/text_printer.hpp"

namespace hw::print {

// Writes a feed's events in one format. headwater.h says what each means.
class EventPrinter {
 public:
  // The inputs of an event. `next` gives them in turn, each good until the next.
  struct Inputs {
    std::size_t count;
    std::function<RowView()> next;
  };

  virtual ~EventPrinter() = default;

  virtual void stream(const Stream& stream, std::string_view run) = 0;
  virtual void inputs(const Inputs& inputs) = 0;
  // It reads no cells of inputs.
  virtual void result(const ExplanationCursor& why) = 0;
  // It reads only their ids.
  virtual void expired(const Inputs& inputs) = 0;
  virtual void watermark(Time time) = 0;
  virtual void rejected(const Stream& stream, Reason reason, std::uint64_t count) = 0;
  virtual void snapshot(const Inputs& live, std::string_view run) = 0;
  virtual void end(std::string_view run) = 0;
  virtual void gap(std::string_view message, std::uint64_t frames) = 0;
  virtual void missing(const Stream& table, std::uint32_t partition, Time from, Time to) = 0;
  virtual void predecessor(std::string_view run, std::string_view predecessor) = 0;
  virtual void changed(std::string_view sql, Time watermark) = 0;
};

// Each borrows the printer.
std::unique_ptr<EventPrinter> events_of(JsonPrinter& printer);
std::unique_ptr<EventPrinter> events_of(TextPrinter& printer);

}  // namespace hw::print
