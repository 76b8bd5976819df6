// What most tests include, for Meson to precompile.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "runtime/pch/standard.hpp"
