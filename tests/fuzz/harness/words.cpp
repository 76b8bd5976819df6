// Mutates formats that are made of 64-bit words. To insert or erase a byte would spoil all that
// follows it, so this mostly changes numbers where they lie.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <random>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

template <class Number>
void change(std::uint8_t* data, std::size_t size, std::minstd_rand& random) {
  constexpr Number kTop = Number{1} << (8 * sizeof(Number) - 1);
  constexpr Number kEdges[] = {0, 1, 2, 4096, kTop / 4 - 1, kTop - 1, kTop, kTop + 1, ~Number{0}};
  const auto somewhere = [&] { return data + random() % (size / sizeof(Number)) * sizeof(Number); };
  std::uint8_t* place = somewhere();
  Number number = 0;
  std::memcpy(&number, place, sizeof number);
  switch (random() % 4) {
    case 0:
      number = kEdges[random() % std::size(kEdges)];
      break;
    case 1:
      number += static_cast<Number>(random() % 17) - 8;
      break;
    case 2:
      number ^= kTop >> random() % (8 * sizeof number);
      break;
    default:
      std::memcpy(&number, somewhere(), sizeof number);
  }
  std::memcpy(place, &number, sizeof number);
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  std::minstd_rand random(seed);
  const std::size_t choice = random() % 16;
  if (size < kWord || choice == 0) return LLVMFuzzerMutate(data, size, most);
  if (choice < 4) {
    // The fuzzer's own mutations know which numbers the code has compared.
    const std::size_t start = random() % (size / kWord) * kWord;
    const std::size_t length = std::min(size - start, 4 * kWord);
    LLVMFuzzerMutate(data + start, length, length);
  } else if (choice < 10) {
    change<std::uint32_t>(data, size, random);
  } else {
    change<std::uint64_t>(data, size, random);
  }
  return size;
}
