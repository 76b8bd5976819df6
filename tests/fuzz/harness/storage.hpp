#pragma once

#include <span>
#include <string>
#include <string_view>

#include "tests/fuzz/harness/target.hpp"
#include "tests/support/scratch.hpp"

// Journals and checkpoints as a forger would write them: with checksums that match, so that a
// mutation reaches the code behind them. A checksum of zero is left as damage.
namespace hw::fuzz {

using Files = headwater::test::Scratch::Files;

// A part for each file: its name, padded, and then its bytes.
Strings pack_journal(const Files& files);
Files unpack_journal(std::span<const std::string_view> parts);

std::string sealed_checkpoint(std::string_view checkpoint);

}  // namespace hw::fuzz
