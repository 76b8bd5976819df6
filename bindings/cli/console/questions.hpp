// The parts of the API that explain results or replay a recording. Nothing bounds their time or
// memory beforehand, so each runs in a QuestionProcess. docs/console.md has their JSON.

#pragma once

#include <headwater/journal.hpp>
#include <string>

#include "bindings/cli/console/api.hpp"

namespace hw::cli {

struct Question {
  std::string_view name;  // its path, after /api/
  std::string_view method;
  bool is_brief;  // it reads a result or a few, and so is never kept waiting by those that are not
  // The body of a POST is the parameter `sql`.
  std::string (*answer)(headwater::Journal& journal, const Parameters& parameters);
};

// Null if there is none of that name.
const Question* find_question(std::string_view name);

std::string describe_query(headwater::Journal& journal, const Parameters& parameters);

}  // namespace hw::cli
