// The subcommands that look into a journal.

#pragma once

#include <string>
#include <vector>

#include "bindings/cli/base/printer.hpp"

namespace hw::cli {

// Each subcommand has flags for some of these.
struct Inquiry {
  std::string directory;
  std::string run;
  std::vector<std::string> ids;
  std::string view;
  std::string from;
  std::string to;
  bool explain = false;
  bool summarise = false;
  std::string condition;
  std::string query;  // a file
  std::string dialect;
  PrintOptions printing;
  std::string export_format;
  std::string output = "-";
};

int print_why(const Inquiry& inquiry);
int print_impact(const Inquiry& inquiry);
int print_results(const Inquiry& inquiry);
int print_runs(const Inquiry& inquiry);
int print_queries(const Inquiry& inquiry);
int print_what_if(const Inquiry& inquiry);
int export_graph(const Inquiry& inquiry);
int write_page(const Inquiry& inquiry);

}  // namespace hw::cli
