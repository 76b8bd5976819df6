#pragma once

// Include this in place of Cap'n Proto's headers. Those of 0.9 count on a reversed comparison that
// C++20 has since ruled out, so Clang needs it declared before it meets them.

#include <capnp/common.h>
#include <kj/string.h>

#if defined(__clang__) && CAPNP_VERSION < 10000
namespace kj {
inline bool operator==(const char* left, const StringPtr& right) { return right.operator==(left); }
inline bool operator!=(const char* left, const StringPtr& right) { return right.operator!=(left); }
}  // namespace kj
#endif

#include <capnp/any.h>
#include <capnp/message.h>
#include <capnp/orphan.h>
#include <capnp/serialize.h>
