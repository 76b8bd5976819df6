// The library headers that most of forward/ needs, for Meson to precompile. Sources still include
// what they use, so that they build without it (-Db_pch=false).

#include "runtime/pch/standard.hpp"
// The generated header needs this one before it.
#include "forward/wire/capnp.hpp"
// The schema.
#include "forward/headwater.capnp.h"

#ifdef HEADWATER_HAS_ZEROMQ
#include <zmq.hpp>
#endif
