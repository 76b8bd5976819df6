// The flags of the subcommands that look into a journal. This is a header for main.cpp alone, so
// that CLI11 is compiled once.

#pragma once

#include <CLI/App.hpp>
#include <map>
#include <memory>

#include "bindings/cli/investigate/commands.hpp"
#include "bindings/cli/investigate/result_message.hpp"

namespace hw::cli {

class InquiryFlags {
 public:
  InquiryFlags(CLI::App& parent, int& status, const char* name, int (*command)(const Inquiry&),
               const char* help)
      : app_(*parent.add_subcommand(name, help)) {
    app_.callback(
        [&status, command, inquiry = inquiry_] { status = command(with_plain_ids(*inquiry)); });
    text("journal", inquiry_->directory, "DIR", "The journal")->required();
    text("--run", inquiry_->run, "ID", "One run of several; the start of its id will do");
  }

  InquiryFlags& id(const char* help) {
    app_.add_option("id", inquiry_->ids, help)
        ->type_name("ID")
        ->expected(1)
        ->allow_extra_args(false)
        ->required();
    return *this;
  }

  InquiryFlags& optional_id(const char* help) {
    id(help).app_.get_option("id")->required(false);
    return *this;
  }

  InquiryFlags& summarised() {
    app_.add_flag("--summary", inquiry_->summarise, "Say what stands out among its inputs");
    return *this;
  }

  InquiryFlags& where() {
    text("--where", inquiry_->condition, "CONDITION",
         "All the table's inputs that pass it, such as \"meter = 7\"");
    return *this;
  }

  InquiryFlags& other_query() {
    text("query", inquiry_->query, "FILE", "The SQL to try")->required();
    text("--dialect", inquiry_->dialect, "", "Whose SQL it is; the run's by default")
        ->check(CLI::IsMember({"headwater", "flink"}));
    return *this;
  }

  InquiryFlags& filters() {
    text("--view", inquiry_->view, "VIEW", "Only the results of this output");
    text("--from", inquiry_->from, "TIME", "Only those at or after it, as 2024-03-01T06:00:00Z");
    text("--to", inquiry_->to, "TIME", "Only those before it");
    return *this;
  }

  InquiryFlags& ids_or_filters() {
    CLI::Option* ids = app_.add_option("ids", inquiry_->ids, "Only these results")->type_name("ID");
    filters();
    ids->excludes("--view", "--from", "--to");
    return *this;
  }

  InquiryFlags& printing(const std::vector<std::string>& formats) {
    static const std::map<std::string, Format> kFormats{
        {"text", Format::text}, {"jsonl", Format::jsonl}, {"csv", Format::csv}};
    const auto choose = [inquiry = inquiry_](const std::string& name) {
      inquiry->printing.format = kFormats.at(name);
    };
    app_.add_option_function<std::string>("--format", choose, "How to print; text by default")
        ->check(CLI::IsMember(formats))
        ->type_name("");
    return *this;
  }

  InquiryFlags& unshortened() {
    app_.add_flag("--all", inquiry_->printing.all, "Do not shorten long lists and cells in text");
    return *this;
  }

  InquiryFlags& explained() {
    app_.add_flag("--why", inquiry_->explain, "Explain each result");
    return *this;
  }

  InquiryFlags& export_format() {
    text("--format", inquiry_->export_format, "", "Graphviz, W3C PROV-JSON or a database")
        ->check(CLI::IsMember({"dot", "prov", "sqlite"}))
        ->required();
    return *this;
  }

  CLI::Option* output(const char* help) {
    return text("-o,--output", inquiry_->output, "FILE", help);
  }

 private:
  CLI::Option* text(const char* name, std::string& value, const char* type, const char* help) {
    return app_.add_option(name, value, help)->type_name(type)->check([](const std::string& given) {
      return given.empty() ? "is empty" : "";
    });
  }

  CLI::App& app_;
  std::shared_ptr<Inquiry> inquiry_ = std::make_shared<Inquiry>();
};

inline void add_investigations(CLI::App& app, int& status) {
  InquiryFlags(app, status, "why", print_why, "Explain one result in a journal")
      .id("A result, such as alerts:7, or its message from a bus")
      .summarised()
      .printing({"text", "jsonl", "csv"})
      .unshortened();
  InquiryFlags(app, status, "impact", print_impact, "Print the results that some inputs caused")
      .id("An input, such as readings:42; or with --where, a table")
      .where()
      .printing({"text", "jsonl"})
      .unshortened();
  InquiryFlags(app, status, "what-if", print_what_if,
               "Print the results that another query would change")
      .other_query()
      .filters()
      .printing({"text", "jsonl"})
      .unshortened();
  InquiryFlags(app, status, "query", print_queries, "Print the SQL that was in force")
      .optional_id("Only that which gave this result")
      .printing({"text", "jsonl"});
  InquiryFlags(app, status, "results", print_results, "List a journal's results")
      .filters()
      .explained()
      .printing({"text", "jsonl", "csv"})
      .unshortened();
  InquiryFlags(app, status, "runs", print_runs, "List a journal's runs")
      .printing({"text", "jsonl"});
  InquiryFlags(app, status, "view", write_page, "Make a web page of results and their causes")
      .ids_or_filters()
      .output("The page, such as page.html")
      ->required();
  InquiryFlags(app, status, "export", export_graph, "Write results and their causes as a graph")
      .ids_or_filters()
      .export_format()
      .output("Standard output by default");
}

}  // namespace hw::cli
