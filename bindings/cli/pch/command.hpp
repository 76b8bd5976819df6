// The precompiled header of the command: the usual one, the C++ binding and the connectors' rows.

#include <filesystem>
#include <headwater/journal.hpp>
#include <headwater/pipeline.hpp>
#include <headwater/printer.hpp>
#include <sstream>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/rows/input.hpp"
#include "runtime/pch/standard.hpp"
