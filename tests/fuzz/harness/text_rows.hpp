#pragma once

#include <string>
#include <string_view>

namespace hw::fuzz {

// How a file of rows is to be read. It comes first in the input, one byte to a field.
struct Reading {
  char table = 0;
  char delimiter = 0;
  char decimal = 0;
  char header = 0;
  char encoding = 0;
  char piece = 7;
  char batch = 2;

  std::string of(std::string_view text) const {
    return std::string{table, delimiter, decimal, header, encoding, piece, batch}.append(text);
  }
};

// A file must give the same rows whole, down a pipe in pieces, and when resumed from a bookmark.
void read_every_way(std::string_view input, const char* format);

}  // namespace hw::fuzz
