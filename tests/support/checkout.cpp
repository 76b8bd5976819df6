#include "tests/support/checkout.hpp"

// Only this file is told where the source tree is, so that ccache can share the others' objects
// between checkouts.
std::string headwater::test::in_checkout(std::string_view path) {
  return std::string(HEADWATER_SOURCE "/").append(path);
}
