#include <filesystem>

#include "bindings/cli/base/query.hpp"
#include "bindings/cli/commands/commands.hpp"
#include "bindings/cli/investigate/selection.hpp"
#include "bindings/cli/run/input_scheduler.hpp"
#include "bindings/connectors/base/interrupt.hpp"

namespace hw::cli {
namespace {

constexpr std::chrono::seconds kLivePeriod{1};

class FindingsPrinter {
 public:
  explicit FindingsPrinter(const WhyNotArguments& arguments)
      : view_(arguments.view), printer_(output_, arguments.printing) {}

  // What is waiting or absent may not stay so, and is printed only at the end.
  void print_settled(const headwater::Findings& findings) {
    print(findings, HEADWATER_FINDING_REJECTED);
  }
  void print_last(const headwater::Findings& findings) {
    print(findings, UINT32_MAX);
    if (!has_printed_)
      say(fmt::format("no candidate was lost, and none led to a row of {} that comes near", view_));
  }

 private:
  void print(const headwater::Findings& findings, headwater_finding_kind last_kind) {
    for (std::size_t i = 0; i < findings.size(); ++i) {
      if (findings[i].kind() > last_kind) continue;
      printer_.print(findings, i);
      has_printed_ = true;
    }
    output_.flush();
  }

  std::string view_;
  Output output_;
  Printer printer_;
  bool has_printed_ = false;
};

void ask_of_inputs(const WhyNotArguments& arguments, const headwater::Options& options,
                   FindingsPrinter& printer) {
  if (!arguments.run.empty()) refuse("--run is for a journal, and {} is not one", arguments.source);
  const Query query = read_query(arguments.source, arguments.dialect);
  headwater::Pipeline pipeline =
      open_query(query, {{"keep_results", "false"}, {"keep_rejections", "false"}});
  say_warnings(query, pipeline);
  pipeline.watch(arguments.view, arguments.condition, options);
  InputFlags inputs = arguments.inputs;
  inputs.topics.stop_at_end |= !inputs.follow && inputs.topics.stop_at.empty();
  Partitions partitions(pipeline, inputs, 0, {}, {});
  Rejects rejects;
  Delivery delivery(pipeline, arguments.printing, rejects);
  catch_interrupts();
  InputScheduler scheduler(pipeline, partitions.all(), delivery, false);
  auto printed_at = InputScheduler::Clock::now();
  scheduler.on_tick = [&]() -> headwater::Duration {
    for (Partition* added : partitions.add_new()) scheduler.add(*added);
    if (!inputs.follow) return headwater::kForever;
    if (const auto now = InputScheduler::Clock::now(); now - printed_at >= kLivePeriod) {
      printer.print_settled(pipeline.why_not());
      printed_at = now;
    }
    return kLivePeriod;
  };
  scheduler.run();
  printer.print_last(pipeline.why_not());
}

}  // namespace

int why_not(const WhyNotArguments& arguments) {
  headwater::Options options;
  if (arguments.printing.all) options.set("rows", INT32_MAX);
  FindingsPrinter printer(arguments);
  if (!std::filesystem::is_directory(arguments.source)) {
    ask_of_inputs(arguments, options, printer);
  } else if (!arguments.inputs.inputs.empty() || arguments.inputs.follow) {
    refuse(
        "--input and --follow are for a query's file; a journal is asked about what it has "
        "recorded");
  } else {
    Inquiry inquiry{.directory = arguments.source, .run = arguments.run};
    printer.print_last(
        Selection(inquiry).journal().why_not(arguments.view, arguments.condition, options));
  }
  return 0;
}

}  // namespace hw::cli
