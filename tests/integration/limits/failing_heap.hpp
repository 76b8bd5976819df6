#pragma once

#include <cstdint>
#include <functional>

// Replaces malloc and its kin for the whole program, and with them `new`, in every library and on
// every thread. Freed memory is overwritten, so that a later use of it shows.
namespace headwater::test::heap {

// Of the allocations that `work` makes while armed, the `nth` fails, and with `and_later` the rest.
// Returns whether there were so many.
bool with_failure(std::uint64_t nth, bool and_later, const std::function<void()>& work);
void set_armed(bool is_armed);

std::int64_t live_blocks();

}  // namespace headwater::test::heap
