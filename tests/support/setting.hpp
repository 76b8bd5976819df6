#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace headwater::test {

// A number from the environment, such as a seed or how many trials to run.
inline std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoull(text);
}

}  // namespace headwater::test
