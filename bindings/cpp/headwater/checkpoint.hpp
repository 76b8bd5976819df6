// What a pipeline or tracker needs to go on after a restart.

#pragma once

#include <string_view>

#include "headwater/base.hpp"

namespace headwater {

class Checkpoint {
 public:
  explicit Checkpoint(headwater_checkpoint* owned) : handle_(owned) {}
  std::string_view bytes() const { return view(handle_->bytes); }

 private:
  detail::Owned<headwater_checkpoint, headwater_checkpoint_free> handle_;
};

}  // namespace headwater
