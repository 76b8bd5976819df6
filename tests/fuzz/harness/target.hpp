#pragma once

#include <headwater.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace hw::fuzz {

using Strings = std::vector<std::string>;

// Each target defines these two. Its seeds are made afresh, so they follow the formats.
Strings seeds();
void run(std::string_view input);

// Ends the program, and so has the fuzzer keep the input, unless `holds`.
void require(bool holds, std::string_view property);
void require_same(const Strings& expected, const Strings& found, std::string_view property);

// Gives the code of the library's error, or 0. An error that admits to a bug is a fault.
headwater_code attempt(const std::function<void()>& action);

// Takes the first byte, or 0 if there is none.
unsigned take_byte(std::string_view& input);

// An input of several parts has a word between them, which a mutation can add or spoil.
std::string joined(const Strings& parts);
std::vector<std::string_view> parts_of(std::string_view input);

// The paths are from the root of the source.
Strings files_in(const std::string& directory);
Strings lines_in(const std::string& directory, const std::string& file);

}  // namespace hw::fuzz
