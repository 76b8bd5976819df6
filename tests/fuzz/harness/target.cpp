#include "tests/fuzz/harness/target.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <headwater/base.hpp>
#include <utility>

#include "tests/support/checkout.hpp"
#include "tests/support/scratch.hpp"

namespace hw::fuzz {
namespace {

using headwater::test::Scratch;

constexpr std::string_view kBetweenParts = "-<part>-";

std::vector<std::string_view> split(std::string_view text, std::string_view mark) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    pieces.push_back(text.substr(0, text.find(mark)));
    text.remove_prefix(std::min(text.size(), pieces.back().size() + mark.size()));
  }
  return pieces;
}

std::uint8_t last_entropy = 0;

}  // namespace

void require(bool holds, std::string_view property) {
  if (holds) return;
  fmt::print(stderr, "ERROR: it does not hold that {}\n", property);
  std::abort();
}

void require_same(const Strings& expected, const Strings& found, std::string_view property) {
  const auto [one, other] = std::ranges::mismatch(expected, found);
  if (one == expected.end() && other == found.end()) return;
  require(false, fmt::format("{}:\n  {}\n  {}", property, one == expected.end() ? "(end)" : *one,
                             other == found.end() ? "(end)" : *other));
}

headwater_code attempt(const std::function<void()>& action) {
  try {
    action();
    return 0;
  } catch (const headwater::Error& error) {
    require(error.code() != HEADWATER_INTERNAL && error.code() != HEADWATER_OUT_OF_MEMORY,
            std::string("the error blames the input: ") + error.what());
    return error.code();
  }
}

unsigned take_byte(std::string_view& input) {
  if (input.empty()) return 0;
  return static_cast<std::uint8_t>(std::exchange(input, input.substr(1)).front());
}

std::string joined(const Strings& parts) {
  std::string input;
  for (const std::string& part : parts) input.append(part).append(kBetweenParts);
  return input;
}

std::vector<std::string_view> parts_of(std::string_view input) {
  return split(input, kBetweenParts);
}

Strings files_in(const std::string& directory) {
  Strings contents;
  for (auto& [name, content] : Scratch::files_in(headwater::test::in_checkout(directory))) {
    contents.push_back(std::move(content));
  }
  return contents;
}

Strings lines_in(const std::string& directory, const std::string& file) {
  const std::string text =
      Scratch::files_in(headwater::test::in_checkout(directory), file).at(file);
  const auto lines = split(text, "\n");
  return {lines.begin(), lines.end()};
}

}  // namespace hw::fuzz

// Run ids come from here, and must not be random if a run of the fuzzer is to be repeatable.
extern "C" int getentropy(void* buffer, std::size_t length) {
  std::memset(buffer, ++hw::fuzz::last_entropy, length);
  return 0;
}

// With HEADWATER_SEEDS set, the program only writes its seeds to that directory.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const char* directory = std::getenv("HEADWATER_SEEDS");
  if (directory == nullptr) return 0;
  hw::fuzz::Scratch::Files files;
  for (std::string& seed : hw::fuzz::seeds()) {
    files.emplace(fmt::format("seed-{:03}", files.size()), std::move(seed));
  }
  hw::fuzz::Scratch::write(directory, files);
  std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  hw::fuzz::last_entropy = 200;  // past the runs of the seeds
  hw::fuzz::run({data, size});
  return 0;
}
