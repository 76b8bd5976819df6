#pragma once

#include <functional>
#include <headwater/printer.hpp>
#include <string>
#include <utility>

namespace hw::cli {

// A printer that gives each JSON object to `take`, without its line end, as for a bus's messages.
inline headwater::Printer json_object_printer(std::function<void(std::string)> take) {
  const auto split = [take = std::move(take),
                      object = std::string()](std::string_view piece) mutable {
    for (std::size_t end; (end = piece.find('\n')) != std::string_view::npos;) {
      object += piece.substr(0, end);
      piece.remove_prefix(end + 1);
      take(std::exchange(object, {}));
    }
    object += piece;
  };
  return headwater::Printer(split, headwater::Options().set("format", "jsonl"));
}

}  // namespace hw::cli
