// The precompiled header of the engine: the usual one, and what every operator includes.

#include "runtime/operators/operator.hpp"
#include "runtime/pch/standard.hpp"
