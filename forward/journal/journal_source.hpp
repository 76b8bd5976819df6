#pragma once

#include <memory>
#include <string>

#include "forward/live/frame_source.hpp"

namespace hw {

// Follows a journal's directory, which need not exist yet.
std::shared_ptr<FrameSource> follow_journal(const std::string& directory,
                                            const StartPosition& start);

}  // namespace hw
