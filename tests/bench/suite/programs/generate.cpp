// generate SHAPE KEYS LENGTH SEED: prints a simulated stream as CSV or JSON Lines.

#include <array>
#include <ctime>

#include "tests/bench/suite/programs/simulation.hpp"

namespace hw::bench {
namespace {

class IsoTimes {
 public:
  std::string_view operator()(std::time_t time) {
    if (time != last_) {
      std::tm parts{};
      size_ = std::strftime(text_.data(), text_.size(), "%FT%TZ", gmtime_r(&time, &parts));
      last_ = time;
    }
    return {text_.data(), size_};
  }

 private:
  std::time_t last_ = -1;
  std::array<char, 32> text_{};
  std::size_t size_ = 0;
};

void put_header(Printer& out, const std::vector<Field>& fields) {
  for (const Field& field : fields) {
    if (&field != &fields.front()) out.put(',');
    out.put(field.name);
  }
  out.end_line();
}

void generate(Arguments recipe) {
  const Simulation simulation = simulate(recipe);
  const bool is_json = simulation.is_json;
  Printer out;
  if (!is_json) put_header(out, simulation.fields);

  IsoTimes iso;
  const auto put_cell = [&](const Field& field, std::int64_t cell) {
    const bool is_text = field.spelling == Spelling::name || field.spelling == Spelling::iso_time;
    if (is_json && is_text) out.put('"');
    if (field.spelling == Spelling::name) out.put(field.name, '-');
    if (field.spelling == Spelling::iso_time) {
      out.put(iso(cell));
    } else if (cell != kNull) {
      out.put_number(cell);
    }
    if (is_json && is_text) out.put('"');
  };
  simulation.play([&](std::span<const std::int64_t> row) {
    if (is_json) out.put('{');
    for (std::size_t at = 0; at < row.size(); ++at) {
      if (at > 0) out.put(',');
      if (is_json) out.put('"', simulation.fields[at].name, "\":");
      put_cell(simulation.fields[at], row[at]);
    }
    if (is_json) out.put('}');
    out.end_line();
  });
}

}  // namespace
}  // namespace hw::bench

int main(int argc, char** argv) { return hw::bench::run_program(argc, argv, hw::bench::generate); }
