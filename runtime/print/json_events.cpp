#include "runtime/print/event_printer.hpp"

namespace hw::print {
namespace {

// An object on a line for each event, and for each input of an `inputs` or `expired` event.
class JsonEvents final : public EventPrinter {
 public:
  explicit JsonEvents(JsonPrinter& json) : json_(json), out_(json.out()) {}

  void stream(const Stream& stream, std::string_view run) override {
    begin("stream");
    string("name", stream.name);
    string("kind", stream_kind_name(static_cast<std::uint32_t>(stream.kind)));
    out_.add(R"(,"columns":[)");
    for (const Field& column : stream.columns) {
      out_.add(&column == stream.columns.data() ? R"({"name":)" : R"(,{"name":)");
      json_.string(column.name);
      string("type", column.type_text());
      out_.add('}');
    }
    out_.add(']');
    string("run", run);
    end_line();
  }

  void inputs(const Inputs& inputs) override {
    for (std::size_t i = 0; i < inputs.count; ++i) {
      out_.add(R"({"event":"input",)");
      json_.members(inputs.next());
      end_line();
    }
  }

  void result(const ExplanationCursor& why) override {
    out_.add(R"({"event":"result",)");
    json_.members(why.result());
    out_.add(R"(,"inputs":[)");
    json_.input_ids(why);
    out_.add(']');
    json_.parents_and_steps(why);
    end_line();
  }

  void expired(const Inputs& inputs) override {
    for (std::size_t i = 0; i < inputs.count; ++i) {
      const RowView input = inputs.next();
      out_.add(R"({"event":"expired","id":)");
      json_.id(*input.stream, input.partition, input.number);
      end_line();
    }
  }

  void watermark(Time watermark) override {
    begin("watermark");
    time("time", watermark);
    end_line();
  }

  void rejected(const Stream& stream, Reason reason, std::uint64_t count) override {
    begin("rejected");
    string("stream", stream.name);
    string("reason", reason_name(static_cast<std::uint32_t>(reason)));
    number("count", count);
    end_line();
  }

  void snapshot(const Inputs& live, std::string_view run) override {
    begin("snapshot");
    string("run", run);
    out_.add(R"(,"inputs":[)");
    for (std::size_t i = 0; i < live.count; ++i) {
      out_.add(i == 0 ? "{" : ",{");
      json_.members(live.next());
      out_.add('}');
    }
    out_.add(']');
    end_line();
  }

  void end(std::string_view run) override {
    begin("end");
    string("run", run);
    end_line();
  }

  void gap(std::string_view message, std::uint64_t frames) override {
    begin("gap");
    string("message", message);
    number("frames", frames);
    end_line();
  }

  void missing(const Stream& table, std::uint32_t partition, Time from, Time to) override {
    begin("missing");
    string("stream", table.name);
    number("partition", partition);
    time("from", from);
    time("to", to);
    end_line();
  }

  void predecessor(std::string_view run, std::string_view predecessor) override {
    begin("predecessor");
    string("run", run);
    string("predecessor", predecessor);
    end_line();
  }

  void changed(std::string_view sql, Time watermark) override {
    begin("changed");
    time("time", watermark);
    string("sql", sql);
    end_line();
  }

 private:
  void begin(std::string_view event) {
    out_.add(R"({"event":)");
    json_.string(event);
  }
  void end_line() {
    out_.add("}\n");
    out_.flush_if_large();
  }

  // Each adds a member after the first.
  void key(std::string_view name) {
    out_.add(',');
    json_.string(name);
    out_.add(':');
  }
  void string(std::string_view name, std::string_view text) {
    key(name);
    json_.string(text);
  }
  void number(std::string_view name, std::uint64_t value) {
    key(name);
    out_.add_unsigned(value);
  }
  void time(std::string_view name, Time value) {
    key(name);
    json_.time(value);
  }

  JsonPrinter& json_;
  OutputBuffer& out_;
};

}  // namespace

std::unique_ptr<EventPrinter> events_of(JsonPrinter& printer) {
  return std::make_unique<JsonEvents>(printer);
}

}  // namespace hw::print
