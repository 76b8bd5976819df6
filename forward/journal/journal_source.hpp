#pragma once

#include <memory>
#include <string>

#include "forward/source.hpp"

namespace hw {

// Follows a journal's directory, which need not exist yet.
std::shared_ptr<Source> follow_journal(const std::string& directory, const Start& start);

}  // namespace hw
