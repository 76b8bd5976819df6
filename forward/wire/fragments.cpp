#include "forward/wire/fragments.hpp"

namespace hw {

Fragments Fragments::evenly(std::string_view bytes, std::size_t count) {
  const std::size_t words = (bytes.size() + kWordBytes - 1) / kWordBytes;
  const std::size_t piece = (words + count - 1) / count * kWordBytes;
  return {bytes, piece, piece * count};
}

void Fragments::write(std::size_t index, wire::Fragment::Builder to) const {
  const std::size_t offset = index * piece;
  to.setOffset(offset);
  to.setTotal(total);
  auto room = to.initBytes(std::min(piece, total - offset)).asChars();
  if (offset < bytes.size()) bytes.copy(room.begin(), room.size(), offset);
}

}  // namespace hw
