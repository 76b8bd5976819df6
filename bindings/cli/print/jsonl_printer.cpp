#include "bindings/cli/print/json.hpp"
#include "bindings/cli/print/printer.hpp"

namespace hw::cli {
namespace {

class JsonlPrinter final : public Printer {
 public:
  explicit JsonlPrinter(Output& output) : output_(output) {}

  void row(const headwater_row& row) override {
    append_json_row(output_.text(), row);
    output_.end_line();
  }

  void explanation(const headwater_explanation& explanation) override {
    append_json_explanation(output_.text(), explanation);
    output_.end_line();
  }

  void event(const headwater_event& event) override {
    for (std::size_t object = 0, count = count_json_objects(event); object < count; ++object) {
      append_json_event(output_.text(), event, object);
      output_.end_line();
    }
  }

 private:
  Output& output_;
};

}  // namespace

std::unique_ptr<Printer> jsonl_printer(Output& output) {
  return std::make_unique<JsonlPrinter>(output);
}

}  // namespace hw::cli
