#include "runtime/base/text.hpp"

#include <utf8cpp/utf8.h>

namespace hw {

bool is_utf8(std::string_view text) {
  // Most text is ASCII, and this loop vectorises.
  unsigned char seen = 0;
  for (const char byte : text) seen |= static_cast<unsigned char>(byte);
  return seen < 0x80 || utf8::is_valid(text.begin(), text.end());
}

std::string repaired_utf8(std::string_view text) {
  std::string repaired;
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(repaired));
  return repaired;
}

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

}  // namespace hw
