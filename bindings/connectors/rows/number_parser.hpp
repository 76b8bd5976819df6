#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hw::connectors {

// Reads numbers as programs and spreadsheets write them.
class NumberParser {
 public:
  enum class Mark : std::uint8_t {
    assumed,    // a mark between thousands is taken only where it cannot be the decimal one
    stated,     // by the user, so the other mark separates thousands
    undecided,  // the first DOUBLE with a mark decides, and from then on it is `assumed`
  };

  explicit NumberParser(char decimal = '.', Mark mark = Mark::assumed)
      : decimal_(decimal), mark_(mark) {}

  std::optional<std::int64_t> integer(std::string_view text);
  std::optional<double> real(std::string_view text);
  // The number with a point, and no other mark. It is borrowed until the next call.
  std::optional<std::string_view> digits(std::string_view text);

  bool undecided() const { return mark_ == Mark::undecided; }

 private:
  char decimal_in(std::string_view text) const;
  bool make_plain(std::string_view text, char decimal);

  char decimal_;
  Mark mark_;
  std::string plain_;
};

}  // namespace hw::connectors
