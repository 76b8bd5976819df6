#pragma once

#include <headwater.h>

#include <deque>
#include <memory>
#include <mutex>
#include <string>

#include "forward/feed/feed.hpp"

struct headwater_feed {
  // Keeps text for as long as the handle, and points `lent`, which may be NULL, to it.
  void lend(std::string text, headwater_text* lent);

  const std::shared_ptr<hw::Feed> feed = std::make_shared<hw::Feed>();

 private:
  std::mutex mutex_;
  std::deque<std::string> texts_;
};
