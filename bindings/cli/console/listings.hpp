// The parts of the API that only read a journal's index and results, and so are answered at once.
// docs/console.md has their parameters and their JSON.

#pragma once

#include <string>

#include "bindings/cli/console/api.hpp"
#include "bindings/cli/console/journals.hpp"

namespace hw::cli {

std::string describe_run(Journals& journals, const Parameters& parameters);
std::string list_results(Journals& journals, const Parameters& parameters);
std::string mark_timeline(Journals& journals, const Parameters& parameters);

}  // namespace hw::cli
