// JSON Lines, whose decoder also reads the messages of buses.

#include "bindings/connectors/json/json_decoder.hpp"
#include "tests/fuzz/harness/target.hpp"
#include "tests/fuzz/harness/text_rows.hpp"

namespace hw::fuzz {

Strings seeds() {
  Strings all;
  const Strings lines = lines_in("tests/fuzz/seeds", "rows.jsonl");
  for (std::size_t line = 1; line < lines.size(); ++line) {
    const Reading reading{.table = static_cast<char>(line)};
    all.push_back(reading.of(lines[line - 1] + '\n' + lines[line] + "\r\n"));
  }
  return all;
}

void run(std::string_view input) {
  read_every_way(input, "jsonl");

  // As `headwater describe` does.
  input.remove_prefix(std::min(input.size(), sizeof(Reading)));
  std::string seen;
  connectors::JsonExplorer().explore(input.substr(0, input.find('\n')), [&](auto path, auto text) {
    seen.assign(path).append(text.value_or(""));
  });
}

}  // namespace hw::fuzz
